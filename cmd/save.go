package cmd

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/textfile"
)

// payload returns the bytes that a block carries.
func (b block) payload() ([]byte, error) {
	if b.data == "" {
		return []byte(gjson.Parse(b.text).Str), nil
	}
	encoded := gjson.Parse(b.data).Str
	if _, after, isDataURL := strings.Cut(encoded, ";base64,"); isDataURL {
		encoded = after
	}
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(encoded, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return nil, fmt.Errorf("the server's %s is not valid base64: %w", b.kind, err)
	}
	return decoded, nil
}

// save writes a block to a new file in dir, and returns its path.
func (b block) save(dir, stem string) (string, error) {
	payload, err := b.payload()
	if err != nil {
		return "", err
	}
	stem, extension := b.fileName(stem)
	for attempt := 1; ; attempt++ {
		name := stem + extension
		if attempt > 1 {
			name = fmt.Sprintf("%s-%d%s", stem, attempt, extension)
		}
		if !filepath.IsLocal(name) { // a device on Windows, such as NUL
			name = "_" + name
		}
		target := filepath.Join(dir, name)
		// O_EXCL also refuses a symbolic link, so nothing can lead out of dir.
		file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err == nil {
			_, err = file.Write(payload)
			err = cmp.Or(err, file.Close())
		}
		if err != nil {
			return "", textfile.SystemError(target, err)
		}
		return target, nil
	}
}

// fileName names a block after its URI, or else after stem. A server chooses
// both, so only letters, digits and a few marks get through.
func (b block) fileName(stem string) (base, extension string) {
	uri, _, _ := strings.Cut(b.uri, "?")
	name := plainName(uri[strings.LastIndexAny(uri, `/\`)+1:])
	if extension = path.Ext(name); len(extension) > 1 && len(extension) <= 8 {
		return strings.TrimSuffix(name, extension), extension
	}
	mediaType, _, _ := strings.Cut(strings.ToLower(b.mimeType), ";")
	extension, known := map[string]string{
		"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp", "image/svg+xml": ".svg",
		"audio/wav": ".wav", "audio/x-wav": ".wav", "audio/mpeg": ".mp3", "audio/ogg": ".ogg", "audio/flac": ".flac",
		"video/mp4": ".mp4", "application/pdf": ".pdf", "application/json": ".json", "application/zip": ".zip",
		"application/gzip": ".gz", "text/markdown": ".md", "text/html": ".html", "text/csv": ".csv", "text/plain": ".txt",
	}[strings.TrimSpace(mediaType)]
	if !known {
		if extension = ".bin"; b.data == "" {
			extension = ".txt"
		}
	}
	return cmp.Or(name, plainName(stem), "content"), extension
}

func plainName(text string) string {
	const mostRunes = 56 // at four bytes each, still a legal file name
	kept := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, text))
	return strings.Trim(string(kept[max(0, len(kept)-mostRunes):]), "._-")
}
