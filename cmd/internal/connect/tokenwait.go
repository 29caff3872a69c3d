package connect

import (
	"sync"
	"time"

	"mcpcall/cmd/internal/render"
	"mcpcall/session/oauth"
)

const (
	// tokenWait outlasts a request to the token endpoint, and the write after it.
	tokenWait = 20 * time.Second
	// tokenNoteAfter is when the user is told why mcpcall has not ended.
	tokenNoteAfter = 500 * time.Millisecond
)

// newTokenWait returns a function that returns once no token is on its way to the
// store. Ending before that would lose a login, whose old token has been spent.
func newTokenWait(source *oauth.Transport, streams *render.Streams) func() {
	note := sync.OnceFunc(func() {
		streams.Note("waiting up to " + tokenWait.String() + " to store the new token, or the login would be lost\n")
	})
	return func() {
		stored := make(chan struct{})
		go func() {
			source.Wait()
			close(stored)
		}()
		defer time.AfterFunc(tokenNoteAfter, note).Stop() // beside the wait, since stderr may be stuck
		select {
		case <-stored:
		case <-time.After(tokenWait):
		}
	}
}
