package steps

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
)

const (
	logMessage      = "notifications/message"
	resourceUpdated = "notifications/resources/updated"

	// notificationWait is for how long after its answer a step without "wait" expects a notification.
	notificationWait = 5 * time.Second
)

// subscribe asks the server for the notifications that it sends only on request.
func (p *Performer) subscribe(ctx context.Context, step Step) error {
	var uris []string
	needsStream := false
	for _, expected := range step.expect.notifications {
		uri, err := step.fillString(expected.uri, p.saved)
		if err != nil {
			return failure.Refused(failure.Step, err.Error())
		}
		if uri != "" && !slices.Contains(p.subscribed, uri) {
			uris = append(uris, uri)
		}
		if expected.method == logMessage && !p.setsLogLevel {
			if err := p.client.EnableLogs(ctx); err != nil {
				return err
			}
		}
		// These two come with the answer to their request.
		needsStream = needsStream || expected.method != logMessage && expected.method != "notifications/progress"
	}
	if !needsStream {
		return nil
	}
	p.subscribed = append(p.subscribed, uris...)
	return p.client.Subscribe(ctx, uris...)
}

// inbox ticks off a step's notifications as they arrive, so that a flood of them takes no memory.
type inbox struct {
	step  Step
	saved Saved         // as before the step
	done  chan struct{} // closed when none is missing

	mu      sync.Mutex // guards the fields below
	missing []notification
	others  int
	nearest string // the latest of the others, or of those with an expected method
	isNear  bool
}

func newInbox(step Step, saved Saved) *inbox {
	missing := slices.Clone(step.expect.notifications)
	return &inbox{step: step, saved: maps.Clone(saved), done: make(chan struct{}), missing: missing}
}

func (in *inbox) receive(method, params string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	answer := Answer{JSON: params, Text: func() string {
		if method == logMessage {
			return plain(gjson.Get(params, "data").Raw)
		}
		return params
	}}
	isNear := false
	for i, expected := range in.missing {
		if expected.method != method {
			continue
		}
		isNear = true
		if len(in.step.compareAll(expected.checks, answer, in.saved)) == 0 {
			in.missing = slices.Delete(in.missing, i, i+1)
			if len(in.missing) == 0 {
				close(in.done)
			}
			return
		}
	}
	in.others++
	if isNear || !in.isNear {
		in.nearest = method + " " + cmp.Or(params, "{}")
		in.isNear = isNear
	}
}

// await returns a mismatch for each notification that does not arrive in time.
func (in *inbox) await(ctx context.Context) ([]Mismatch, error) {
	wait := cmp.Or(in.step.wait, notificationWait)
	select {
	case <-in.done:
	case <-time.After(wait):
	case <-ctx.Done():
		return nil, interruption(ctx, "a notification")
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	actual := "none within " + wait.String()
	if in.others > 0 {
		actual += ", but " + render.Count(in.others, "other") + ", such as " + in.nearest
	}
	var mismatches []Mismatch
	for _, expected := range in.missing {
		mismatches = append(mismatches, Mismatch{What: "notification", Expected: expected.written, Actual: actual})
	}
	return mismatches, nil
}

// notificationHints say why a server may have kept the missing notifications to itself.
func (p *Performer) notificationHints(step Step) []string {
	var hints []string
	for _, expected := range step.expect.notifications {
		capability := ""
		switch expected.method {
		case logMessage:
			capability = "logging"
		case resourceUpdated:
			capability = "resources.subscribe"
			if expected.uri == "" {
				hints = append(hints, `to subscribe to the resource, write {"method":"`+resourceUpdated+`","uri":"URI"}`)
			}
		case "notifications/tools/list_changed", "notifications/prompts/list_changed", "notifications/resources/list_changed":
			capability = path.Base(path.Dir(expected.method)) + ".listChanged"
		}
		declared := p.client.Server().Capabilities.Get(capability)
		if capability != "" && !declared.IsObject() && !declared.Bool() {
			hints = append(hints, "the server does not declare the capability "+capability)
		}
	}
	return slices.Compact(hints)
}
