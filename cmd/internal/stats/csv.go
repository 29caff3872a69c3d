package stats

import (
	"encoding/csv"
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/render"
)

// CSV returns a row for each tool, with the columns named as in JSON.
func (r *Report) CSV() string {
	var text strings.Builder
	out := csv.NewWriter(&text)
	header := []string{
		"server", "tool", "calls", "failures", "failureRate", "p50Ms", "p95Ms", "maxMs",
		"meanBytes", "maxBytes", "retries", "inputRounds", "uninspected", "errors",
	}
	if r.Before != nil {
		for _, name := range header[2:] {
			header = append(header, "before."+name)
		}
	}
	rows := [][]string{header}
	for _, row := range r.Tools.Rows {
		cells := append([]string{escapeFormulas(row.Server), escapeFormulas(row.Name)}, row.csv()...)
		if r.Before != nil {
			cells = append(cells, row.Before.csv()...)
		}
		rows = append(rows, cells)
	}
	_ = out.WriteAll(rows) // a Builder takes everything
	if strings.ContainsFunc(text.String(), func(r rune) bool { return r > unicode.MaxASCII }) {
		return "\ufeff" + text.String() // without the mark, Excel assumes a local code page
	}
	return text.String()
}

func (f Figures) csv() []string {
	object := f.json()
	cells := []string{
		strconv.Itoa(object.Calls),
		strconv.Itoa(object.Failures),
		cell(object.FailureRate),
		cell(object.P50Ms),
		cell(object.P95Ms),
		cell(object.MaxMs),
		cell(object.MeanBytes),
		cell(object.MaxBytes),
		strconv.Itoa(object.Retries),
		strconv.Itoa(object.InputRounds),
		strconv.Itoa(object.Uninspected),
	}
	var codes []string
	// The count comes first, or a JSON-RPC code would open the cell with a minus.
	for _, code := range f.Codes {
		codes = append(codes, strconv.Itoa(code.N)+" x "+code.Name)
	}
	return append(cells, escapeFormulas(strings.Join(codes, " | ")))
}

// cell is empty where JSON has null.
func cell(number *json.Number) string {
	if number == nil {
		return ""
	}
	return number.String()
}

// escapeFormulas puts an apostrophe before what would start a formula: at the
// start of the text, and after a comma or semicolon, where a spreadsheet that is
// set to another separator or quote would start a cell.
func escapeFormulas(text string) string {
	var safe strings.Builder
	atCellStart := true
	for _, r := range render.Line(text) {
		if atCellStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			safe.WriteByte('\'')
		}
		isSeparator := r == ';' || r == ','
		isPadding := r == '"' || unicode.IsSpace(r)
		atCellStart = isSeparator || atCellStart && isPadding
		safe.WriteRune(r)
	}
	return safe.String()
}
