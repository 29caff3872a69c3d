package survey

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// Visit is what a survey learns of one server.
type Visit struct {
	report.Server
	Transport transport.Kind
	Listing   session.Listing   // of its tools
	Contract  contract.Contract // only its Launch, until ReadContract

	secrets  *secret.Masker
	redactor redactor

	mu     sync.Mutex // guards Warnings and faults while the connection is open
	faults int
}

func (v *Visit) listTools(ctx context.Context, client *connect.Client) error {
	tools, err := client.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	v.Listing = tools
	v.Tools = len(tools.Items)
	v.Revision = client.Server().Revision
	v.Transport = client.Server().Transport
	return nil
}

func (v *Visit) onWarning(warning connect.Warning) {
	// AddToolFaults reports these two in more detail.
	if warning.Topic != connect.TopicNoInputSchema && warning.Topic != connect.TopicRepeatedTool {
		v.addWarning(warning)
	}
}

func (v *Visit) addWarning(warning connect.Warning) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.Warnings = append(v.Warnings, v.secrets.Redact(warning.Message))
	if warning.Fault {
		v.faults++
	}
}

// noteFailedAttempt leaves one line in place of the warnings of an attempt that
// is made again. earlier is the number of attempts before it.
func (v *Visit) noteFailedAttempt(earlier int, err error) {
	v.mu.Lock()
	v.Warnings = v.Warnings[:earlier]
	v.faults = 0
	v.mu.Unlock()
	v.addWarning(connect.Warning{Message: fmt.Sprintf("attempt %d failed: %s", earlier+1, failure.Explain(err).Message)})
}

// AddFault warns that the server broke the protocol.
func (v *Visit) AddFault(message string) {
	v.addWarning(connect.Warning{Message: message, Fault: true})
}

// AddToolFaults adds what an agent would trip on in the server's tools.
func (v *Visit) AddToolFaults() {
	var listed contract.Contract
	for _, tool := range v.Listing.Items {
		listed.Tools = append(listed.Tools, tool.Definition.Raw)
	}
	for _, fault := range contract.Faults(listed) {
		v.AddFault(fault)
	}
}

// Faults returns how many of the warnings are protocol faults.
func (v *Visit) Faults() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.faults
}

// ReadContract is the Inspect that completes visit.Contract.
func ReadContract(ctx context.Context, client *connect.Client, visit *Visit) error {
	server := client.Server()
	redactor := visit.redactor.withTokens(client)
	c := &visit.Contract
	c.Name = redactor.text(server.Name)
	c.Version = redactor.text(server.Version)
	c.Revision = server.Revision
	c.Instructions = redactor.text(server.Instructions)

	var err error
	c.Tools, err = visit.redact(client, session.Tools, visit.Listing)
	if err != nil {
		return err
	}
	c.Prompts, err = visit.list(ctx, client, session.Prompts)
	if err != nil {
		return err
	}
	c.ResourceTemplates, err = visit.list(ctx, client, session.ResourceTemplates)
	return err
}

// list returns a catalog as a lock records it, or nothing if the server does not offer it.
func (v *Visit) list(ctx context.Context, client *connect.Client, catalog session.Catalog) ([]string, error) {
	if !client.Offers(catalog) {
		return nil, nil
	}
	listing, err := client.List(ctx, catalog)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
		v.AddFault(fmt.Sprintf("the server declares %s, but has no method to list them", catalog))
	} else if err != nil {
		return nil, err
	}
	return v.redact(client, catalog, listing)
}

// redact returns a listing's items as a lock records them. Half a listing is
// an error, since it would read as items removed.
func (v *Visit) redact(client *connect.Client, catalog session.Catalog, listing session.Listing) ([]string, error) {
	if listing.Incomplete {
		return nil, fmt.Errorf("the server's pages of %s go in a circle, so the list may be incomplete", catalog)
	}
	redactor := v.redactor.withTokens(client) // listing may have renewed the token
	var definitions []string
	for _, item := range listing.Items {
		definitions = append(definitions, redactor.json(item.Definition.Raw))
	}
	return definitions, nil
}
