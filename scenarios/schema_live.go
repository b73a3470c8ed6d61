package scenarios

func liveShape() *shape {
	return table("a live service", []string{"reset", "step", "same"},
		property{"reset", "The request that puts the service back to the model's first rows.", defined("request")},
		headersProperty, refusedProperty, acceptedProperty,
		property{"step", "The requests for each step or handler, by its name.", byName(table("a live step", []string{"do"},
			property{"do", "The request that asks for it.", defined("request")},
			property{"undo", "The request for its compensation.", defined("request")},
			property{"confirm", "The request for its confirm.", defined("request")},
			headersProperty, refusedProperty, acceptedProperty, takeProperty))},
		property{"same", "The data to compare after each request.", listOf(table("a pair of queries", []string{"model", "real"},
			property{"model", "A query on the model's service.", textShape},
			property{"real", "A GET that returns rows as JSON, or a query on the real database.", defined("request")},
			property{"rows", "A JSON Pointer to the list of rows, if that is not the whole answer.", textShape}))})
}

func requestShape() *shape {
	return either(textShape, table("a request", []string{"call"},
		property{"call", "A method and a path, such as POST /charges/{saga}.", textShape},
		property{"json", "The body. A string that is one {variable} keeps that variable's type.", &shape{}},
		headersProperty, refusedProperty, acceptedProperty, takeProperty))
}

var (
	headersProperty  = property{"headers", "HTTP headers, in whose values {name} is a variable.", byName(valueShape)}
	refusedProperty  = property{"refused", "The statuses that mean no. 2xx means yes, and any other is an error.", oneOrMore(between(400, 599))}
	acceptedProperty = property{"accepted", "Further statuses that mean yes, such as 404 for an undo. They win over `refused`.", oneOrMore(between(400, 599))}
	takeProperty     = property{"take", "Variables to bind from the answer to a do, each by a JSON Pointer.", byName(textShape)}
)
