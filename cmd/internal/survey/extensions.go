package survey

import (
	"slices"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/session"
)

// PredatesSkills reports whether an approval may be of a server with skills that it did not record.
func PredatesSkills(approval *contract.Approval) bool {
	declared := gjson.Get(approval.Capabilities, `extensions.io\.modelcontextprotocol/skills`)
	return approval.Skills == nil && (approval.IsVersion1 || declared.Exists())
}

// noteExtensions records whether tasks were declared while listing, and warns of
// skills whose changes would go unseen.
func (v *Visit) noteExtensions(client *connect.Client) {
	isDeclared := !v.target.ListsWithoutTasks && client.Server().Revision == session.CurrentRevision
	if isDeclared && client.OffersTasks() && !slices.Contains(v.ClientCapabilities, connect.Tasks) {
		v.ClientCapabilities = append(v.ClientCapabilities, connect.Tasks)
	}
	if v.skipsSkills && client.Offers(session.Skills) {
		v.AddWarning("the lock does not have its skills, so they are not compared; mcpcall lock adds them")
	}
	for _, skill := range v.Contract.Skills {
		files := gjson.Get(skill, "resources").Array()
		lacksDigest := func(file gjson.Result) bool { return file.Get("digest").Str == "" }
		if len(files) == 0 || slices.ContainsFunc(files, lacksDigest) {
			uri := gjson.Get(skill, "uri").Str
			v.AddWarning("skill " + uri + " lacks digests, so a change to its files goes unseen")
		}
	}
}
