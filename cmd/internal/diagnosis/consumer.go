package diagnosis

import "mcpcall/cmd/internal/clients/consumers"

// ForConsumer returns what c would change or lose of a server's tools.
func ForConsumer(c *consumers.Consumer, offer Offer) []Finding {
	if c.Agent == nil {
		return nil
	}
	var findings []Finding
	for _, drop := range c.Agent.View(offer.Server, offer.Pages).Dropped {
		findings = append(findings, Finding{
			Rule: drop.Rule, Severity: Error, Server: offer.Server, Tool: drop.Source, Path: drop.Path,
			Clients: []string{c.ID}, Effect: LosesTool, Evidence: "observed in " + c.Name + " " + c.Agent.Version,
			Message: drop.Message, Fix: drop.Fix,
		})
	}
	return findings
}

// OverServers returns what goes wrong only when c has all of these servers at once.
func OverServers(c *consumers.Consumer, offers []Offer) []Finding { return nil }

// ForResult returns what c would cut or hide of a call's result. tool is the tool's
// definition, or "" where that is not known. Both are JSON text.
func ForResult(c *consumers.Consumer, server, tool, result string) []Finding { return nil }

// Reading returns what is wrong with the words that a model reads, whatever the client.
func Reading(offer Offer) []Finding { return nil }

// Rules returns the rules of this package's findings.
func Rules() []Rule { return nil }
