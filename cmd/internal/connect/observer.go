package connect

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// Watch is for a caller that talks to several servers at once. Its zero value
// prints warnings as they come, and tags no line.
type Watch struct {
	Tag       string        // put before each line of this server on stderr
	OnWarning func(Warning) // if set, it gets the warnings in place of stderr
	// OnMessage gets what is sent and received, unmasked, from several goroutines. It may be nil.
	OnMessage func(outgoing bool, text string)

	// These two are for a session's holder. Relay stands between the session and its
	// connections, and OnHeader gets each line of HTTP, masked.
	Relay    func(transport.Dialer) transport.Dialer
	OnHeader func(outgoing bool, line string)
}

// Warning is something that was worked around. Its message is not masked.
type Warning struct {
	Topic   Topic
	Message string
	Fault   bool // the server broke the protocol
}

// Topic is the same for every warning of one sort.
type Topic string

// The topics of package session that a caller tells apart.
const (
	TopicNoise         Topic = "noise"
	TopicNoInputSchema Topic = "schema"
	TopicRateLimited   Topic = "429"
	TopicRepeatedTool  Topic = "twice tools"
)

// subscriptionTopics starts the topics about notifications that will not come.
const subscriptionTopics = "subscription "

// observer shows on stderr what happens on a connection, besides the answer.
type observer struct {
	options Options
	streams *render.Streams
	secrets *secret.Masker
	watch   Watch
	started time.Time
	// listChanged holds the method of a list_changed notification, until it is taken.
	listChanged chan string
	taskAsked   bool // the task that is being followed has had a question
}

func (c *Connector) newObserver(watch Watch) *observer {
	return &observer{
		options:     c.Options,
		streams:     c.Streams,
		secrets:     c.Secrets,
		watch:       watch,
		started:     time.Now(),
		listChanged: make(chan string, 1),
	}
}

func (o *observer) attach(settings *session.Options) {
	settings.OnWarning = o.warning
	settings.OnStderr = o.stderr
	settings.OnProgress = o.progress
	settings.OnTask = o.task
	settings.OnNotification = o.notification
	settings.Logs = o.showsNotifications()
	settings.OnTrace = o.watch.OnMessage
	if o.options.Trace {
		settings.OnTrace = o.message
	}
}

// show prints one line of a server's text after a label.
func (o *observer) show(label, text string) {
	if o.watch.Tag != "" {
		label = "[" + render.Line(o.watch.Tag) + "] " + label
	}
	text = strings.ReplaceAll(o.secrets.Redact(text), "\t", "    ")
	o.streams.Note(o.streams.ErrStyle.Dim(label) + " " + render.Line(text) + "\n")
}

func (o *observer) warning(warning transport.Warning) {
	// Only --linger depends on a subscription. --settle lists again, whatever it has heard.
	if strings.HasPrefix(warning.Topic, subscriptionTopics) && !o.options.Notifications {
		return
	}
	if o.watch.OnWarning == nil {
		o.streams.Warn(o.secrets.Redact(warning.Message))
		return
	}
	o.watch.OnWarning(Warning{Topic: Topic(warning.Topic), Message: warning.Message, Fault: warning.Fault})
}

func (o *observer) stderr(line string) {
	if o.options.Verbose {
		o.show("server:", line)
	} else if o.streams.ShowsStatus() && strings.TrimSpace(line) != "" {
		o.streams.SetStatusDetail(o.secrets.Redact(render.WithoutColor(line)))
	}
}

func (o *observer) progress(progress session.Progress) {
	o.streams.SetProgress(progress.Done, progress.Total, o.secrets.Redact(progress.Message))
	if o.options.Verbose {
		count := fmt.Sprintf("%g", progress.Done)
		if progress.Total > 0 {
			count += fmt.Sprintf("/%g", progress.Total)
		}
		o.show("progress:", strings.TrimSpace(count+" "+progress.Message))
	}
}

func (o *observer) task(id, status, message string) {
	if o.taskAsked && status == "working" && o.watch.OnWarning == nil {
		o.streams.BeginStatus("waiting for the task") // a prompt has taken the status line away
	}
	o.taskAsked = status == "input_required"
	state := strings.TrimSuffix(status+": "+message, ": ")
	o.streams.SetStatusDetail(o.secrets.Redact(state))
	if o.options.Verbose {
		o.show("task:", id+" "+state)
	}
}

func (o *observer) showsNotifications() bool { return o.options.Verbose || o.options.Notifications }

func (o *observer) notification(method string, params gjson.Result) {
	switch method {
	case "notifications/subscriptions/acknowledged":
		o.noteListChange(method) // it is late, so changes may have gone unreported
		return
	case "notifications/tools/list_changed", "notifications/prompts/list_changed", "notifications/resources/list_changed":
		o.noteListChange(method)
	}
	if o.showsNotifications() {
		o.showNotification(method, params)
	}
}

func (o *observer) noteListChange(method string) {
	select {
	case o.listChanged <- method:
	default: // one that has not been taken yet says as much
	}
}

func (o *observer) showNotification(method string, params gjson.Result) {
	if method != "notifications/message" {
		o.show("notification:", strings.TrimSpace(method+" "+params.Raw))
		return
	}
	source := strings.TrimSpace(params.Get("level").Str + " " + params.Get("logger").Str)
	o.show("log:", "["+source+"] "+params.Get("data").String())
}

func (o *observer) message(outgoing bool, text string) {
	o.trace(outgoing, text)
	if o.watch.OnMessage != nil {
		o.watch.OnMessage(outgoing, text)
	}
}

func (o *observer) trace(outgoing bool, text string) {
	arrow := "<-"
	if outgoing {
		arrow = "->"
	}
	o.show(fmt.Sprintf("%7.3fs %s", time.Since(o.started).Seconds(), arrow), text)
}
