package store

// Error is SQL that SQLite would not take or could not finish.
type Error struct {
	Message string
	// Part is which of the texts handed in holds the fault, and Offset the byte in it.
	Part, Offset int
	// Limit says that the SQL may be right, but needs more than it is allowed.
	Limit bool
	// Unknown is the table or column that does not exist, and Known are those that do.
	Unknown string
	Known   []string

	constraint bool
}

func (e *Error) Error() string { return e.Message }

// at places an error whose offset counts from the start of one statement.
func (e *Error) at(part, offset int) *Error {
	e.Part, e.Offset = part, e.Offset+offset
	return e
}
