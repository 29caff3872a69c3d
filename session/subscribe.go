package session

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// subscribeWait bounds the wait for a subscription to be acknowledged.
const subscribeWait = time.Second

// subscription is a subscriptions/listen that has been sent.
type subscription struct {
	id             string
	filter         jsonrpc.Object
	awaited        context.Context // ends when Subscribe no longer waits for the acknowledgement
	ready          context.CancelFunc
	isAcknowledged atomic.Bool
}

// watcher is a connection on which Listen alone may leave notifications unheard.
type watcher interface{ Watch() }

// Subscribe asks the server to send its notifications of change until the
// session closes: for its lists, and for the resources at uris. Without uris, a
// second call sends nothing. What is refused, or ends early, is a warning.
func (s *Session) Subscribe(ctx context.Context, uris ...string) error {
	conn, v := s.current()
	if len(uris) > 0 && !s.offers("resources.subscribe") {
		s.warn(topic.NotSubscribed, "the server does not declare resources.subscribe, so it reports no change to "+
			strings.Join(uris, ", "))
		uris = nil
	}
	if !v.modern {
		if stream, ok := conn.(watcher); ok {
			stream.Watch()
		}
		conn.Listen()
		for _, uri := range uris {
			params := jsonrpc.Object{{Name: "uri", Value: jsonrpc.Quote(uri)}}
			if err := s.requestOptional(ctx, "resources/subscribe", params); err != nil {
				return err
			}
		}
		return nil
	}
	if len(uris) == 0 && s.subscription.Load() != nil {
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
	if filter == nil {
		s.warn(topic.NotSubscribed, "the server declares no listChanged, so there is nothing to subscribe to")
		return nil
	}
	s.listen(ctx, v, filter)
	return nil
}

// listen opens the modern era's long-lived request. It waits briefly for the
// acknowledgement, so that changes made by the next request are reported.
func (s *Session) listen(ctx context.Context, v version, filter jsonrpc.Object) {
	const method = "subscriptions/listen"
	params := jsonrpc.Object{{Name: "notifications", Value: filter.String()}}
	conn, request := s.prepare(v, call{method: method, params: params})
	ctx, ready := context.WithTimeout(ctx, subscribeWait)
	defer ready()
	sent := &subscription{id: request.ID, filter: filter, awaited: ctx, ready: ready}
	s.subscription.Store(sent)
	s.background.Go(func() {
		defer ready()
		response, err := conn.RoundTrip(s.life, request)
		switch {
		case s.life.Err() != nil:
			sendCancellation(conn, v, request.Message, errors.New("the client is leaving"))
			if !sent.isAcknowledged.Load() {
				s.warn(topic.SubscriptionEnded, "the server never acknowledged "+method)
			}
		case err != nil && isReply(err):
			s.warn(topic.NotSubscribed, "the server refused "+method+": "+err.Error())
		case err != nil:
			s.warn(topic.SubscriptionEnded, "the subscription was dropped"+unreported+": "+err.Error())
		case response.Error != nil:
			s.warn(topic.Refused(method), "the server refused "+method+": "+response.Error.Error())
		default:
			s.warn(topic.SubscriptionEnded, endedByServer)
		}
	})
	<-ctx.Done()
}

const (
	unreported    = ", so changes go unreported"
	endedByServer = "the server ended the subscription" + unreported
)

// noteAcknowledgement warns of what was not granted. An acknowledgement that comes
// late goes to OnNotification, since changes before it were not reported.
func (s *Session) noteAcknowledgement(method string, params gjson.Result) {
	sent := s.subscription.Load()
	if sent == nil {
		return
	}
	sent.isAcknowledged.Store(true)
	if granted := params.Get("notifications"); granted.Exists() {
		if missing := notGranted(sent.filter, granted); missing != nil {
			s.warn(topic.NotGranted, "the server did not grant the subscription to "+strings.Join(missing, ", "))
		}
	}
	if sent.awaited.Err() != nil && s.options.OnNotification != nil {
		s.options.OnNotification(method, gjson.Result{})
	}
	sent.ready()
}

// notGranted returns the kinds of notification and the URIs of filter that granted lacks.
func notGranted(filter jsonrpc.Object, granted gjson.Result) []string {
	var missing []string
	for _, asked := range filter {
		given := map[string]bool{}
		for _, value := range granted.Get(asked.Name).Array() {
			given[value.String()] = true
		}
		for _, value := range gjson.Parse(asked.Value).Array() {
			switch {
			case given[value.String()]:
			case value.Type == gjson.String:
				missing = append(missing, value.Str)
			default:
				missing = append(missing, asked.Name)
			}
		}
	}
	return missing
}

// noteCancellation warns if the server cancels the subscription, as it may on stdio.
func (s *Session) noteCancellation(params gjson.Result) {
	if sent := s.subscription.Load(); sent != nil && params.Get("requestId").String() == sent.id {
		s.warn(topic.SubscriptionEnded, endedByServer)
	}
}
