package cmd

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/report"
)

// verdictFlags say which changes fail check and diff, and where their reports go.
type verdictFlags struct {
	failOn       choice
	junitPath    string
	markdownPath string
}

func (f *verdictFlags) defineFailOn(set *pflag.FlagSet) {
	f.failOn = choice{value: string(contract.Compatible), allowed: []string{
		string(contract.Breaking), string(contract.Review), string(contract.NewText), string(contract.Compatible),
	}}
	set.Var(&f.failOn, "fail-on", "the least `SEVERITY` of change that fails: breaking, review, text or compatible")
}

func (f *verdictFlags) addReports(command *cobra.Command, a *app) {
	addFlags(command, "Reports", func(set *pflag.FlagSet) {
		set.BoolVar(&a.json, "json", false, "print the report as JSON")
		set.StringVar(&f.junitPath, "junit", "", "also write a JUnit report to `FILE`")
		set.StringVar(&f.markdownPath, "markdown", "", "also write a Markdown report to `FILE`")
	})
}

func (f *verdictFlags) reportFiles() []reportFile {
	return []reportFile{{"--junit", f.junitPath}, {"--markdown", f.markdownPath}}
}

func (f *verdictFlags) outputs(a *app) report.Outputs {
	return report.Outputs{JSON: a.json, JUnitPath: f.junitPath, MarkdownPath: f.markdownPath}
}
