// Package topic names the kinds of warning that a session or a transport gives.
package topic

// Topic is a kind of warning. A session reports each one once.
//
// Callers see the values in transport.Warning.Topic and may compare them, so a
// value must not change.
type Topic string

// Topics about reading messages and matching their ids.
const (
	Noise            Topic = "noise"        // output that is not JSON-RPC
	Echo             Topic = "echo"         // the server prints the requests that it reads
	NotUTF8          Topic = "utf-8"        // text in another encoding
	NoJSONRPCMember  Topic = "label"        // a message without "jsonrpc":"2.0"
	RepeatedKey      Topic = "repeated key" // an object has one key twice
	Framing          Topic = "framing"      // messages in another framing than lines
	Truncated        Topic = "cut"          // the output ends inside a message
	ChangedID        Topic = "id"           // a response does not repeat its request's id exactly
	UnknownID        Topic = "stray"        // a response matches none of the waiting requests
	RepeatedResponse Topic = "twice"        // a second response to one request
	Unsolicited      Topic = "unasked"      // a response to a notification, or to nothing
)

// Topics about a transport.
const (
	Container     Topic = "container"   // a container may outlive its killed launcher
	RateLimited   Topic = "429"         // a request waits for Retry-After
	Redirect      Topic = "redirect"    // a redirect leads to another origin
	ResultStatus  Topic = "status"      // a result comes with an HTTP error status
	AnswerAside   Topic = "202"         // a request gets 202, and its answer belongs to the GET stream
	AnswerLost    Topic = "202 lost"    // no GET stream may have been open for such an answer
	NotAccepted   Topic = "send"        // the server refused a notification or a response
	DeprecatedSSE Topic = "sse"         // the server uses HTTP+SSE
	ErrorEvent    Topic = "error event" // an event stream reports an error
	UnendedEvent  Topic = "event"       // an event lacks its blank line
)

// Topics about MCP itself.
const (
	Revision       Topic = "revision" // initialize gave no usable protocol version
	ServerRequest  Topic = "request"  // a modern server sends requests of its own
	SessionExpired Topic = "expired"  // the server forgot the HTTP session
	NoContent      Topic = "content"  // a tool's result has no content array
	NoSchema       Topic = "schema"   // a tool has no inputSchema
	Cursor         Topic = "cursor"   // pagination repeats or refuses its own cursor
)

// Topics about notifications of change that will not come.
const (
	NotSubscribed     Topic = "subscription refused" // none could be made
	NotGranted        Topic = "subscription partial" // the server left some of it out
	SubscriptionEnded Topic = "subscription ended"   // its stream is gone, or never began
)

// Task is the topic for how the task with this id ended.
func Task(id string) Topic { return Topic("task " + id) }

// Refused is the topic for an optional request that the server refused.
func Refused(method string) Topic { return Topic(method) }

// NullList is the topic for a result that lacks its list, such as "tools".
func NullList(list string) Topic { return Topic("null " + list) }

// NamelessItem is the topic for an item of a list that has no name or URI.
func NamelessItem(list string) Topic { return Topic("nameless " + list) }

// RepeatedItem is the topic for a name that a list holds twice.
func RepeatedItem(list string) Topic { return Topic("twice " + list) }

// InvalidHeaderMark is the topic for a tool whose x-mcp-header marks are invalid.
func InvalidHeaderMark(tool string) Topic { return Topic("x-mcp-header " + tool) }
