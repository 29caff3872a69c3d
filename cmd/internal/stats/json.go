package stats

import (
	"math"
	"strconv"
	"time"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

const null = "null"

// JSON returns the report as --json prints it.
func (r *Report) JSON() string {
	var object jsonrpc.Object
	object.Set("tools", r.rowsJSON(r.Tools, "tool"))
	object.Set("requests", r.rowsJSON(r.Requests, "method"))
	object.Set("mostCalled", leaderJSON(r.Tools.MostCalled()))
	object.Set("mostFailed", leaderJSON(r.Tools.MostFailed()))
	var runs []string
	for _, run := range r.Runs {
		runs = append(runs, run.json())
	}
	object.Set("runs", jsontext.Array(runs))
	object = append(object, r.totalsJSON()...)
	if r.Before != nil {
		object.Set("before", r.Before.totalsJSON().String())
	}
	return object.String()
}

func (r *Report) totalsJSON() jsonrpc.Object {
	skipped := jsonrpc.Object{
		{Name: "unreadable", Value: strconv.Itoa(r.Unreadable)},
		{Name: "newer", Value: strconv.Itoa(r.Newer)},
	}
	return jsonrpc.Object{
		{Name: "runCount", Value: strconv.Itoa(r.RunCount)},
		{Name: "total", Value: r.Tools.Total.json().String()},
		{Name: "from", Value: timeJSON(r.From)},
		{Name: "to", Value: timeJSON(r.To)},
		{Name: "records", Value: strconv.Itoa(r.Records)},
		{Name: "skipped", Value: skipped.String()},
	}
}

func (r *Report) rowsJSON(table Table, nameKey string) string {
	rows := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		object := append(namesJSON(row.Server, nameKey, row.Name), row.json()...)
		if r.Before != nil {
			object.Set("before", row.Before.json().String())
		}
		rows[i] = object.String()
	}
	return jsontext.Array(rows)
}

func namesJSON(server, nameKey, name string) jsonrpc.Object {
	return jsonrpc.Object{
		{Name: "server", Value: jsonrpc.Quote(server)},
		{Name: nameKey, Value: jsonrpc.Quote(name)},
	}
}

func leaderJSON(row Row, found bool) string {
	if !found {
		return null
	}
	return namesJSON(row.Server, "tool", row.Name).String()
}

func (f Figures) json() jsonrpc.Object {
	codes := make(jsonrpc.Object, len(f.Codes))
	for i, code := range f.Codes {
		codes[i] = jsonrpc.Member{Name: code.Name, Value: strconv.Itoa(code.N)}
	}
	return append(f.numbers(), jsonrpc.Member{Name: "errors", Value: codes.String()})
}

// numbers are the members of a row in JSON, and the columns of the CSV file.
func (f Figures) numbers() jsonrpc.Object {
	number := func(value float64, known bool) string {
		if !known {
			return null
		}
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	millis := func(d time.Duration) string {
		return number(float64(d.Microseconds())/1000, f.Answered > 0)
	}
	return jsonrpc.Object{
		{Name: "calls", Value: strconv.Itoa(f.Calls)},
		{Name: "failures", Value: strconv.Itoa(f.Failures)},
		{Name: "failureRate", Value: number(math.Round(f.Rate()*1e6)/1e6, f.Calls > 0)},
		{Name: "p50Ms", Value: millis(f.P50)},
		{Name: "p95Ms", Value: millis(f.P95)},
		{Name: "maxMs", Value: millis(f.Max)},
		{Name: "meanBytes", Value: number(float64(f.MeanBytes), f.MaxBytes > 0)},
		{Name: "maxBytes", Value: number(float64(f.MaxBytes), f.MaxBytes > 0)},
		{Name: "retries", Value: strconv.Itoa(f.Retries)},
		{Name: "inputRounds", Value: strconv.Itoa(f.Rounds)},
		{Name: "uninspected", Value: strconv.Itoa(f.Uninspected)},
	}
}

func (r Run) json() string {
	object := namesJSON(r.Server, "tool", r.Tool)
	object.Set("calls", strconv.Itoa(r.Calls))
	object.Set("code", jsonrpc.Quote(r.Code))
	object.Set("from", timeJSON(r.From))
	object.Set("to", timeJSON(r.To))
	if r.Args != "" {
		object.Set("args", jsonrpc.Quote(r.Args))
	}
	return object.String()
}

func timeJSON(t time.Time) string {
	if t.IsZero() {
		return null
	}
	return jsonrpc.Quote(t.UTC().Format(time.RFC3339Nano))
}
