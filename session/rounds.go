package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// maxInputRounds bounds how often a server may answer one request with new questions.
	maxInputRounds = 20
	// The pause after a round that brings nothing new doubles between these.
	firstRoundPause = 250 * time.Millisecond
	maxRoundPause   = 4 * time.Second
)

// inputRounds paces the repeats of one request. A server that asks the same again
// is waiting for something else, such as a person who has to finish on a web page.
type inputRounds struct {
	method string
	wait   time.Duration // for all the pauses since the last new round

	seen          []string
	pause, paused time.Duration
}

// admit notes a round before its questions are answered, and refuses one too many.
func (r *inputRounds) admit(result gjson.Result) error {
	asked := questionsOf(result)
	switch {
	case !slices.Contains(r.seen, asked):
		if len(r.seen) == maxInputRounds {
			return fmt.Errorf("the server still asks for input after %d rounds, which is the limit", maxInputRounds)
		}
		r.seen = append(r.seen, asked)
		r.pause = 0
		r.paused = 0
	case r.paused >= r.wait:
		return &TimeoutError{Awaited: r.method + ", other than the same request for input,", Wait: r.wait}
	default:
		r.pause = min(max(2*r.pause, firstRoundPause), maxRoundPause, r.wait-r.paused)
		r.paused += r.pause
	}
	return nil
}

// questionsOf returns the same text for rounds that ask the same. It leaves out the
// state, and all about a page, which a server that waits for one may make anew each time.
func questionsOf(result gjson.Result) string {
	var text []byte
	for key, question := range result.Get("inputRequests").All() {
		if question.Get("params.mode").Str == "url" {
			text = append(text, "url"...)
		} else {
			text = append(text, key.Raw+question.Raw...)
		}
	}
	return string(text)
}

// sleep returns early when ctx ends, which the next request then reports.
func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}
