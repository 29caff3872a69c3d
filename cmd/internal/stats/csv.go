package stats

import (
	"encoding/csv"
	"strconv"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/render"
)

// CSV returns a row for each tool, with the columns named as in JSON.
func (r *Report) CSV() string {
	var text strings.Builder
	out := csv.NewWriter(&text)
	header := []string{"server", "tool"}
	for _, member := range (Figures{}).json() {
		header = append(header, member.Name)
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
	var cells, codes []string
	for _, member := range f.numbers() {
		cells = append(cells, strings.TrimPrefix(member.Value, null))
	}
	// The count comes first, or a JSON-RPC code would open the cell with a minus.
	for _, code := range f.Codes {
		codes = append(codes, strconv.Itoa(code.N)+" x "+code.Name)
	}
	return append(cells, escapeFormulas(strings.Join(codes, " | ")))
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
