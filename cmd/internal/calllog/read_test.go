package calllog

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func sampleLog(tb testing.TB) string {
	data, err := os.ReadFile("../../../testdata/formats/calllog-v1.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// rewritten returns the records that were read, as a recorder would write them.
func rewritten(t *testing.T, source io.Reader) (string, Lines) {
	t.Helper()
	var text strings.Builder
	lines, err := Read(source, func(record Record) { text.WriteString(record.Line()) })
	if err != nil {
		t.Fatal(err)
	}
	return text.String(), lines
}

// The sample is never edited: logs like it are on people's disks.
func TestVersion1OpensWhole(t *testing.T) {
	sample := sampleLog(t)
	got, lines := rewritten(t, strings.NewReader(sample))
	if got != sample || lines != (Lines{Records: 15}) {
		t.Errorf("read %+v:\n%s", lines, got)
	}
}

func TestLogsAsPeopleSaveThem(t *testing.T) {
	sample := sampleLog(t)
	windows := strings.ReplaceAll(sample, "\n", "\r\n")
	wide := func(order binary.AppendByteOrder, text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	for name, saved := range map[string]string{
		"mark":              "\ufeff" + sample,
		"joined with marks": strings.ReplaceAll(sample, "\n", "\n\ufeff"),
		"joined, no end":    strings.Replace(sample, "\n", "", 1),
		"CRLF":              windows,
		"CR":                strings.ReplaceAll(sample, "\n", "\r"),
		"no last newline":   strings.TrimSpace(sample),
		"blank lines":       strings.ReplaceAll(sample, "\n", " \n\n\t"),
		"spaces":            strings.NewReplacer(`,"ms":`, ` , "ms": `, `,"bytes"`, ` ,"bytes"`).Replace(sample),
		"escapes":           strings.ReplaceAll(sample, `tools/call`, `tools\/c\u0061ll`),
		"another zone":      strings.ReplaceAll(sample, "T10:00:00.000Z", "T18:00:00+08:00"),
		"zone, no colon":    strings.ReplaceAll(sample, "T10:00:00.000Z", "T18:00:00.000+0800"),
		"space for T":       strings.ReplaceAll(sample, "25T", "25 "),
		"whole floats":      strings.NewReplacer(`:1,`, `:1.0,`, `,"outcome"`, `.0,"outcome"`).Replace(sample),
		"numeric code":      strings.ReplaceAll(sample, `"-32602"`, `-32602`),
		"more members":      strings.ReplaceAll(sample, `"ms":`, `"host":{"ms":[1,2]},"ms":`),
		"UTF-16LE":          wide(binary.LittleEndian, "\ufeff"+windows),
		"UTF-16BE":          wide(binary.BigEndian, "\ufeff"+sample),
		"UTF-16LE, no mark": wide(binary.LittleEndian, sample),
		"UTF-16BE, no mark": wide(binary.BigEndian, sample),
	} {
		oneByOne := iotest.OneByteReader(strings.NewReader(saved))
		for _, source := range []io.Reader{strings.NewReader(saved), oneByOne} {
			got, lines := rewritten(t, source)
			if got != sample || lines != (Lines{Records: 15}) {
				t.Errorf("%s: read %+v:\n%s", name, lines, got)
			}
		}
	}
}

func TestOtherLinesAreSkippedAndCounted(t *testing.T) {
	const good = `{"version":1,"time":"2026-12-25T09:00:00.000Z","method":"ping","ms":1,"bytes":2,"outcome":"ok"}`
	with := func(old, replacement string) string {
		return strings.Replace(good, old, replacement, 1) + "\r\n"
	}
	for name, between := range map[string]string{
		"torn":            good[:40] + "\r\n",
		"torn and stuck":  good[:40],
		"a crash's zeros": "\x00\x00\x00",
		"prose":           "listening on stdio\n",
		"other JSON":      `{"version":1,"servers":{}}` + "\n",
		"too long":        strings.Repeat("x", 3*maxRecordBytes) + "\r\n",
		"deep":            with(`"ms"`, `"args":`+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)+`,"ms"`),
		"no version":      with(`"version":1,`, ""),
		"no duration":     with(`"ms":1,`, ""),
		"negative time":   with(`"ms":1`, `"ms":-1`),
		"huge time":       with(`"ms":1`, `"ms":1e300`),
		"negative size":   with(`"bytes":2`, `"bytes":-2`),
		"no date":         with("2026-12-25", "yesterday"),
		"odd outcome":     with(`"ok"`, `"fine"`),
		"trailing comma":  with(`}`, `,}`),
	} {
		got, lines := rewritten(t, strings.NewReader(good+"\r\n\r\n"+between+good))
		if got != good+"\n"+good+"\n" || lines != (Lines{Records: 2, Unreadable: 1, FirstUnreadable: 3}) {
			t.Errorf("%s: read %+v:\n%s", name, lines, got)
		}
	}
	_, lines := rewritten(t, strings.NewReader(`{"version":2,"time":5}`+"\n"+good))
	if lines != (Lines{Records: 1, Newer: 1}) {
		t.Errorf("a newer record: read %+v", lines)
	}
}

type endlessLine struct{}

func (endlessLine) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}

func TestReadingEnds(t *testing.T) {
	if _, err := Read(endlessLine{}, nil); !errors.Is(err, ErrEndlessLine) {
		t.Errorf("an endless line gives %v", err)
	}
	if _, err := Read(iotest.ErrReader(os.ErrClosed), nil); !errors.Is(err, os.ErrClosed) {
		t.Errorf("a failed read gives %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for line := range strings.Lines(sampleLog(f)) {
		f.Add(line)
		f.Add(line[:len(line)/2] + line + "\r")
	}
	f.Fuzz(func(t *testing.T, log string) {
		var fast, general draft
		line := strings.TrimSpace(log)
		general.parseGeneral(line)
		if isPlain := fast.parseFast(line); isPlain {
			a, versionA := fast.finish()
			b, versionB := general.finish()
			if versionA != versionB || a.Line() != b.Line() {
				t.Fatalf("the fast path reads %+v, the general one %+v", a, b)
			}
		}
		var records []Record
		lines, err := Read(strings.NewReader(log), func(record Record) { records = append(records, record) })
		if err != nil || lines.Records != len(records) {
			t.Fatalf("%d records, %+v, %v", len(records), lines, err)
		}
		if slices.ContainsFunc(records, isOutOfBounds) {
			t.Fatalf("out of bounds: %+v", records)
		}
		if _, oneByOne := rewritten(t, iotest.OneByteReader(strings.NewReader(log))); oneByOne != lines {
			t.Fatalf("whole it has %+v, byte by byte %+v", lines, oneByOne)
		}
	})
}

func isOutOfBounds(r Record) bool {
	nameLength := max(len(r.Server), len(r.Method), len(r.Tool), len(r.Code))
	return r.Took < 0 || r.Bytes < 0 || nameLength > maxName
}
