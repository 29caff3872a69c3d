package connect

import (
	"math"
	"strconv"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// listener hands a connection's notifications to whoever waits for one.
type listener struct {
	receive atomic.Pointer[func(method, params string)]
}

// newListener puts a listener behind the callbacks that settings has.
func newListener(settings *session.Options) *listener {
	l := &listener{}
	onNotification, onProgress := settings.OnNotification, settings.OnProgress
	settings.OnNotification = func(method string, params gjson.Result) {
		onNotification(method, params)
		if receive := l.receive.Load(); receive != nil {
			(*receive)(method, params.Raw)
		}
	}
	settings.OnProgress = func(progress session.Progress) {
		onProgress(progress)
		if receive := l.receive.Load(); receive != nil {
			(*receive)("notifications/progress", progressParams(progress))
		}
	}
	return l
}

func progressParams(progress session.Progress) string {
	return `{"progress":` + number(progress.Done) + `,"total":` + number(progress.Total) +
		`,"message":` + jsonrpc.Quote(progress.Message) + "}"
}

// number turns what is too large for a float into the largest, since JSON has no infinity.
func number(value float64) string {
	return strconv.FormatFloat(max(min(value, math.MaxFloat64), -math.MaxFloat64), 'f', -1, 64)
}

// Listen calls receive with each notification, from any goroutine, until stop is called.
// There is one receiver at a time.
func (c *Client) Listen(receive func(method, params string)) (stop func()) {
	c.listener.receive.Store(&receive)
	return func() { c.listener.receive.Store(nil) }
}
