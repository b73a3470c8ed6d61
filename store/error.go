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
	// Idioms are the other pieces of PostgreSQL or MySQL in the same text, when one such piece is the cause.
	Idioms []Idiom

	advice     string
	constraint bool
	// tables are Known as a query over all services spells them.
	tables []string
}

// Idiom names a piece of PostgreSQL or MySQL, and says how many lines down its text it first stands.
type Idiom struct {
	Name string
	Line int
}

func (e *Error) Error() string { return e.Message }

// at places an error whose offset counts from the start of one statement.
func (e *Error) at(part, offset int) *Error {
	e.Part, e.Offset = part, e.Offset+offset
	return e
}
