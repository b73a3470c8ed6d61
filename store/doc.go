// Package store is SQLite: a transaction goes in, and its answer and changed rows come out. It knows nothing of sagas.
//
// A database's contents are a [State]. [DB.Run] takes one and gives the next, and the caller commits by going on from there.
package store
