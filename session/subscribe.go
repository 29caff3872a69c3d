package session

import (
	"context"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// subscribeWait bounds the wait for a subscription to be acknowledged.
const subscribeWait = time.Second

// Subscribe asks the server to send its notifications of change until the
// session closes: for its lists, and for the resources at uris. Without uris, a
// second call sends nothing.
func (s *Session) Subscribe(ctx context.Context, uris ...string) error {
	conn, v := s.current()
	if !s.offers("resources.subscribe") {
		uris = nil
	}
	if !v.modern {
		conn.Listen()
		for _, uri := range uris {
			params := jsonrpc.Object{{Name: "uri", Value: jsonrpc.Quote(uri)}}
			if err := s.requestOptional(ctx, "resources/subscribe", params); err != nil {
				return err
			}
		}
		return nil
	}
	if len(uris) == 0 && s.onSubscribed.Load() != nil {
		return nil
	}
	var filter jsonrpc.Object
	for _, list := range []string{"tools", "prompts", "resources"} {
		if s.offers(list + ".listChanged") {
			filter.Set(list+"ListChanged", "true")
		}
	}
	if len(uris) > 0 {
		filter.Set("resourceSubscriptions", jsonArray(uris, jsonrpc.Quote))
	}
	if filter != nil {
		s.listen(ctx, v, filter)
	}
	return nil
}

// listen opens the modern era's long-lived request. It waits briefly for the
// acknowledgement, so that changes made by the next request are reported. One
// that comes later goes to OnNotification, since changes before it were not.
func (s *Session) listen(ctx context.Context, v version, filter jsonrpc.Object) {
	const method = "subscriptions/listen"
	params := jsonrpc.Object{{Name: "notifications", Value: filter.String()}}
	conn, request := s.prepare(v, call{method: method, params: params})
	ctx, ready := context.WithTimeout(ctx, subscribeWait)
	defer ready()
	acknowledged := context.CancelFunc(func() {
		if ctx.Err() != nil && s.options.OnNotification != nil {
			s.options.OnNotification("notifications/subscriptions/acknowledged", gjson.Result{})
		}
		ready()
	})
	s.onSubscribed.Store(&acknowledged)
	s.background.Go(func() {
		defer ready()
		response, err := conn.RoundTrip(s.life, request)
		if s.life.Err() != nil {
			sendCancellation(conn, v, request.Message, errors.New("the client is leaving"))
		} else if err == nil && response.Error != nil {
			s.warn(topic.Refused(method), "the server refused "+method+": "+response.Error.Error())
		}
	})
	<-ctx.Done()
}
