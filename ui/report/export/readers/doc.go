// Package readers tests reports with the programs that read them: a browser, Mermaid and OpenTelemetry's decoder.
// It is a module of its own, so that their libraries stay out of the product's dependencies.
package readers
