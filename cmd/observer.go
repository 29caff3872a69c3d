package cmd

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

// observer shows on stderr what happens on a connection, besides the answer.
type observer struct {
	*app
	options *connectOptions
	started time.Time
	name    string                  // of the server, where there are several
	collect func(transport.Warning) // if set, warnings go here instead
}

func (a *app) newObserver(options *connectOptions) *observer {
	return &observer{app: a, options: options, started: time.Now()}
}

func (o *observer) attach(settings *session.Options) {
	if settings.OnWarning = o.collect; o.collect == nil {
		settings.OnWarning = o.warning
	}
	settings.OnStderr = o.stderr
	settings.OnProgress = o.progress
	if o.options.verbose || o.options.linger.Duration > 0 {
		settings.Logs = true
		settings.OnNotification = o.notification
	}
	if o.options.trace {
		settings.OnTrace = o.trace
	}
}

// show prints one line of a server's text under a tag.
func (o *observer) show(tag, text string) {
	if o.name != "" {
		tag = "[" + render.Line(o.name) + "] " + tag
	}
	o.Note(o.ErrStyle.Dim(tag) + " " + render.Line(strings.ReplaceAll(o.mask(text), "\t", "    ")) + "\n")
}

// mask hides the secrets in text that may or may not be JSON.
func (a *app) mask(text string) string {
	return a.secrets.Text(a.secrets.Strings(secret.MaskJSON(text)))
}

func (o *observer) warning(warning transport.Warning) { o.Warn(o.mask(warning.Message)) }

func (o *observer) stderr(line string) {
	if o.options.verbose {
		o.show("server:", line)
	} else if o.ShowsStatus() && strings.TrimSpace(line) != "" {
		o.SetStatusDetail(o.mask(render.WithoutColor(line)))
	}
}

func (o *observer) progress(progress session.Progress) {
	o.SetProgress(progress.Done, progress.Total, o.mask(progress.Message))
	if o.options.verbose {
		count := fmt.Sprintf("%g", progress.Done)
		if progress.Total > 0 {
			count += fmt.Sprintf("/%g", progress.Total)
		}
		o.show("progress:", strings.TrimSpace(count+" "+progress.Message))
	}
}

func (o *observer) notification(method string, params gjson.Result) {
	if method != "notifications/message" {
		o.show("notification:", strings.TrimSpace(method+" "+params.Raw))
		return
	}
	source := strings.TrimSpace(params.Get("level").Str + " " + params.Get("logger").Str)
	o.show("log:", "["+source+"] "+params.Get("data").String())
}

func (o *observer) trace(outgoing bool, text string) {
	arrow := "<-"
	if outgoing {
		arrow = "->"
	}
	o.show(fmt.Sprintf("%7.3fs %s", time.Since(o.started).Seconds(), arrow), text)
}
