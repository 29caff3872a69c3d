package probe

import (
	"context"
	"time"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/session"
)

// settle asks for a list once, which is what makes some servers fill it, and
// waits for the changes to end. The answer is neither kept nor judged, since the
// command reads the list again, and a server that is still starting may refuse.
func settle(ctx context.Context, client *connect.Client, catalog session.Catalog, wait time.Duration) error {
	_, err := client.Request(ctx, string(catalog)+"/list", "{}")
	if err != nil && failure.Explain(err).Kind != failure.RPC {
		return err
	}
	return client.Settle(ctx, wait)
}
