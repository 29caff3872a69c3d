package survey

import (
	"context"
	"time"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
)

// lockSettle is how long lock waits by itself for a server whose lists may change.
const lockSettle = time.Second

// listSettled lists the tools. If there is reason to, it waits for what the server
// offers late, and lists them again.
func (v *Visit) listSettled(ctx context.Context, client *connect.Client, options Options) error {
	isOwnWait := false
	switch {
	case options.Settle != nil:
		v.Settle = *options.Settle
	case v.Approval != nil && v.Approval.Settle > 0:
		v.Settle = v.Approval.Settle
	case options.Approves && client.DeclaresListChanged():
		v.Settle = lockSettle
		isOwnWait = true
	}
	err := v.listTools(ctx, client)
	if v.Settle == 0 {
		return err
	}
	if options.Approves {
		v.early = new(contract.Contract)
		if err == nil {
			*v.early, err = v.readOffer(ctx, client, v.Listing, func(string) {}) // the last listing reports faults
		}
	}
	if err != nil && failure.Explain(err).Kind != failure.RPC { // one that is still starting may refuse
		return err
	}
	hasAnswered := err == nil

	err = client.Settle(ctx, v.Settle)
	isRestless := err != nil && ctx.Err() == nil && failure.Explain(err).Kind == failure.Timeout
	if isRestless && options.Settle == nil { // its resources may never rest, and no flag asked for the wait
		v.AddWarning("its lists keep changing, so they are taken as they are now")
		err = nil
	}
	if err == nil {
		err = v.listTools(ctx, client)
	}
	if err != nil && isOwnWait && hasAnswered {
		v.AddWarning("it is locked without the tools that may arrive late: " + failure.Explain(err).Message)
		v.keepsEarly = true
		return nil
	}
	return err
}

// offer returns what the server offers, now that its lists have settled.
func (v *Visit) offer(ctx context.Context, client *connect.Client) (contract.Contract, error) {
	if v.keepsEarly {
		return *v.early, nil
	}
	return v.readOffer(ctx, client, v.Listing, v.AddFault)
}
