package store

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
)

// applicationID marks the files that this program wrote: "saga", in the header field that SQLite keeps for the purpose.
const applicationID, applicationIDOffset = 0x73616761, 68

// Saved says whether Save wrote the file at path.
func Saved(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // It was only read.
	var header [applicationIDOffset + 4]byte
	_, err = io.ReadFull(f, header[:])
	return err == nil && binary.BigEndian.Uint32(header[applicationIDOffset:]) == applicationID
}

// Save writes the committed state into an empty file, and then the rows that more gives for each table, if it is not nil.
// After an error the file is of no use.
func (db *DB) Save(path string, more func(*Table) iter.Seq[Row]) error {
	// SQLite reads some relative names as URIs or as memory.
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := db.save(path, more); err != nil {
		return err
	}
	return nil
}

func (db *DB) save(path string, more func(*Table) iter.Seq[Row]) *Error {
	if err := db.settle(db.root); err != nil {
		return err
	}
	file, err := connect(path, true)
	if err != nil {
		return err
	}
	defer file.close()
	// A journal on the disk would outlast a failure.
	if err := file.script("PRAGMA journal_mode=MEMORY; PRAGMA temp_store=MEMORY", trusted); err != nil {
		return err
	}
	if err := db.conn.copyTo(file); err != nil {
		return err
	}
	if err := file.setIndexes(nil); err != nil {
		return err
	}
	if err := file.script(fmt.Sprintf("BEGIN; PRAGMA application_id=%d", applicationID), trusted); err != nil {
		return err
	}
	for _, t := range db.Schema.Tables {
		if more == nil {
			break
		}
		if _, err := file.fill(t, t.Name, more(t), trusted); err != nil {
			return err
		}
	}
	return file.script("COMMIT", trusted)
}
