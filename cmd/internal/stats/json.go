package stats

import (
	"encoding/json"
	"math"
	"strconv"
	"time"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

// In these structs a nil pointer is written as null, for what is unknown.

type reportJSON struct {
	Tools      []rowJSON `json:"tools"`
	Requests   []rowJSON `json:"requests"`
	MostCalled *nameJSON `json:"mostCalled"`
	MostFailed *nameJSON `json:"mostFailed"`
	Runs       []runJSON `json:"runs"`
	totalsJSON
	Before *totalsJSON `json:"before,omitempty"`
}

type totalsJSON struct {
	RunCount int         `json:"runCount"`
	Total    figuresJSON `json:"total"`
	From     *string     `json:"from"`
	To       *string     `json:"to"`
	Records  int         `json:"records"`
	Skipped  skippedJSON `json:"skipped"`
}

type skippedJSON struct {
	Unreadable int `json:"unreadable"`
	Newer      int `json:"newer"`
}

// nameJSON has either a tool or a method, which may be "".
type nameJSON struct {
	Server string  `json:"server"`
	Tool   *string `json:"tool,omitempty"`
	Method *string `json:"method,omitempty"`
}

type rowJSON struct {
	nameJSON
	figuresJSON
	Before *figuresJSON `json:"before,omitempty"`
}

type figuresJSON struct {
	Calls       int             `json:"calls"`
	Failures    int             `json:"failures"`
	FailureRate *json.Number    `json:"failureRate"`
	P50Ms       *json.Number    `json:"p50Ms"`
	P95Ms       *json.Number    `json:"p95Ms"`
	MaxMs       *json.Number    `json:"maxMs"`
	MeanBytes   *json.Number    `json:"meanBytes"`
	MaxBytes    *json.Number    `json:"maxBytes"`
	Retries     int             `json:"retries"`
	InputRounds int             `json:"inputRounds"`
	Uninspected int             `json:"uninspected"`
	Errors      json.RawMessage `json:"errors"` // not a map, since the commonest comes first
}

type runJSON struct {
	nameJSON
	Calls int     `json:"calls"`
	Code  string  `json:"code"`
	From  *string `json:"from"`
	To    *string `json:"to"`
	Args  string  `json:"args,omitempty"`
}

// JSON returns the report as --json prints it.
func (r *Report) JSON() string {
	report := reportJSON{
		Tools:      r.rowsJSON(r.Tools, toolName),
		Requests:   r.rowsJSON(r.Requests, methodName),
		MostCalled: leaderJSON(r.Tools.MostCalled()),
		MostFailed: leaderJSON(r.Tools.MostFailed()),
		Runs:       make([]runJSON, len(r.Runs)),
		totalsJSON: r.totalsJSON(),
	}
	for i, run := range r.Runs {
		report.Runs[i] = runJSON{
			nameJSON: toolName(run.Server, run.Tool),
			Calls:    run.Calls,
			Code:     run.Code,
			From:     timeJSON(run.From),
			To:       timeJSON(run.To),
			Args:     run.Args,
		}
	}
	if r.Before != nil {
		report.Before = new(r.Before.totalsJSON())
	}
	return jsontext.Marshal(report)
}

func toolName(server, tool string) nameJSON { return nameJSON{Server: server, Tool: &tool} }

func methodName(server, method string) nameJSON { return nameJSON{Server: server, Method: &method} }

func (r *Report) totalsJSON() totalsJSON {
	return totalsJSON{
		RunCount: r.RunCount,
		Total:    r.Tools.Total.json(),
		From:     timeJSON(r.From),
		To:       timeJSON(r.To),
		Records:  r.Records,
		Skipped:  skippedJSON{Unreadable: r.Unreadable, Newer: r.Newer},
	}
}

func (r *Report) rowsJSON(table Table, name func(server, name string) nameJSON) []rowJSON {
	rows := make([]rowJSON, len(table.Rows))
	for i, row := range table.Rows {
		rows[i] = rowJSON{nameJSON: name(row.Server, row.Name), figuresJSON: row.json()}
		if r.Before != nil {
			rows[i].Before = new(row.Before.json())
		}
	}
	return rows
}

func leaderJSON(row Row, found bool) *nameJSON {
	if !found {
		return nil
	}
	return new(toolName(row.Server, row.Name))
}

func (f Figures) json() figuresJSON {
	codes := make(jsonrpc.Object, len(f.Codes))
	for i, code := range f.Codes {
		codes[i] = jsonrpc.Member{Name: code.Name, Value: strconv.Itoa(code.N)}
	}
	object := figuresJSON{
		Calls:       f.Calls,
		Failures:    f.Failures,
		Retries:     f.Retries,
		InputRounds: f.Rounds,
		Uninspected: f.Uninspected,
		Errors:      json.RawMessage(codes.String()),
	}
	if f.Calls > 0 {
		object.FailureRate = decimal(math.Round(f.Rate()*1e6) / 1e6)
	}
	if f.Answered > 0 {
		object.P50Ms = new(render.Milliseconds(f.P50))
		object.P95Ms = new(render.Milliseconds(f.P95))
		object.MaxMs = new(render.Milliseconds(f.Max))
	}
	if f.MaxBytes > 0 {
		object.MeanBytes = decimal(float64(f.MeanBytes))
		object.MaxBytes = decimal(float64(f.MaxBytes))
	}
	return object
}

// decimal never writes an exponent, which not every spreadsheet reads.
func decimal(value float64) *json.Number {
	return new(json.Number(strconv.FormatFloat(value, 'f', -1, 64)))
}

func timeJSON(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339Nano))
}
