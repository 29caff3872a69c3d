package survey

import (
	"context"
	"errors"
	"fmt"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// ReadContract is the Inspect that fills in visit.Contract, and compares it with the approval.
func ReadContract(ctx context.Context, client *connect.Client, visit *Visit) error {
	offered, err := visit.offer(ctx, client)
	if err != nil {
		return err
	}
	tokens := client.SentTokens() // only now, since listing may have renewed one
	r := newRedactor(visit.target)
	r.secrets.Add(tokens...)
	cookies, _ := client.Cookies()
	r.secrets.Add(cookies...)
	visit.Contract = redactContract(offered, r.text)
	visit.Contract.Launch = r.launch(visit.target)
	packages, inProject := packagesOf(visit.target)
	visit.Contract.Packages = packages
	visit.Comparable = visit.Contract
	visit.noteExtensions(client)

	cameLate := visit.early != nil && len(contract.Diff(*visit.early, offered)) > 0
	if !cameLate && (visit.Approval == nil || visit.Approval.Settle == 0) {
		visit.Settle = 0
	}
	switch {
	case visit.Approval == nil:
		return nil
	case visit.Approval.IsVersion1:
		old := newVersion1(visit.target, r, tokens...)
		approved := visit.Approval.Contract
		visit.Approval.Contract, visit.Comparable = old.contracts(approved, offered)
		// What version 1 did not wait for is newly covered, and no change.
		if cameLate && len(contract.Diff(old.contracts(approved, *visit.early))) == 0 {
			visit.Comparable = visit.Approval.Contract
		}
	case len(visit.Approval.Packages) == 0 && !inProject:
		// Where the lock was written, a version manager's shim may have hidden the package.
		visit.Comparable.Packages = nil
	}
	if PredatesSkills(visit.Approval) {
		visit.Comparable.Skills = nil
	}
	visit.Changes = contract.Diff(visit.Approval.Contract, visit.Comparable)
	return nil
}

// readOffer returns what a server offers, in its own words.
func (v *Visit) readOffer(
	ctx context.Context, client *connect.Client, tools session.Listing, onFault func(string),
) (offered contract.Contract, err error) {
	server := client.Server()
	offered = contract.Contract{
		Name:         server.Name,
		Version:      server.Version,
		Revision:     server.Revision,
		Instructions: server.Instructions,
		Capabilities: server.Capabilities.Raw,
	}
	offered.Tools, err = definitions(session.Tools, tools)
	if err != nil {
		return offered, err
	}
	offered.Prompts, err = list(ctx, client, session.Prompts, onFault)
	if err != nil {
		return offered, err
	}
	offered.ResourceTemplates, err = list(ctx, client, session.ResourceTemplates, onFault)
	if err != nil || v.skipsSkills || !client.Offers(session.Skills) {
		return offered, err
	}
	skills, err := list(ctx, client, session.Skills, onFault)
	offered.Skills = append([]string{}, skills...)
	return offered, err
}

// list returns a catalog's definitions, or nothing if the server does not offer it.
func list(
	ctx context.Context, client *connect.Client, catalog session.Catalog, onFault func(string),
) ([]string, error) {
	if !client.Offers(catalog) {
		return nil, nil
	}
	listing, err := client.List(ctx, catalog)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
		onFault(fmt.Sprintf("the server declares %s, but has no method to list them", catalog))
	} else if err != nil {
		return nil, err
	}
	return definitions(catalog, listing)
}

// definitions refuses half a listing, since it would read as items removed.
func definitions(catalog session.Catalog, listing session.Listing) ([]string, error) {
	if listing.Incomplete {
		return nil, fmt.Errorf("the server's pages of %s go in a circle, so the list may be incomplete", catalog)
	}
	var texts []string
	for _, item := range listing.Items {
		texts = append(texts, item.Definition.Raw)
	}
	return texts, nil
}

// redactContract passes each text that the server wrote through redact.
func redactContract(c contract.Contract, redact func(string) string) contract.Contract {
	each := func(definitions []string) []string {
		redacted := definitions[:0:0] // nil stays nil, and empty stays empty
		for _, definition := range definitions {
			redacted = append(redacted, secret.ReplaceStrings(definition, redact))
		}
		return redacted
	}
	c.Name = redact(c.Name)
	c.Version = redact(c.Version)
	c.Instructions = redact(c.Instructions)
	c.Capabilities = secret.ReplaceStrings(c.Capabilities, redact)
	c.Tools = each(c.Tools)
	c.Prompts = each(c.Prompts)
	c.ResourceTemplates = each(c.ResourceTemplates)
	c.Skills = each(c.Skills)
	return c
}
