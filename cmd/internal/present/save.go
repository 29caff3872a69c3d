package present

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/content"
	"mcpcall/cmd/internal/textfile"
)

// save writes a block to a new file in --save's folder, and returns its path.
func (p *Printer) save(block content.Block, stem string) (string, error) {
	payload, err := block.Payload()
	if err != nil {
		return "", err
	}
	stem, extension := fileName(block, stem)
	wanted := stem + extension
	for attempt := p.taken[wanted] + 1; ; attempt++ {
		name := wanted
		if attempt > 1 {
			name = fmt.Sprintf("%s-%d%s", stem, attempt, extension)
		}
		if !filepath.IsLocal(name) { // a device on Windows, such as NUL
			name = "_" + name
		}
		target := filepath.Join(p.options.SaveDir, name)
		// O_EXCL also refuses a symbolic link, so nothing can lead out of the folder.
		file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			p.taken[wanted] = attempt
			continue
		}
		if err == nil {
			p.taken[wanted] = attempt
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
func fileName(block content.Block, stem string) (base, extension string) {
	const maxExtension = 8
	uri, _, _ := strings.Cut(block.URI, "?")
	name := plainName(uri[strings.LastIndexAny(uri, `/\`)+1:])
	extension = path.Ext(name)
	if len(extension) > 1 && len(extension) <= maxExtension {
		return strings.TrimSuffix(name, extension), extension
	}
	return cmp.Or(name, plainName(stem), "content"), extensionOf(block)
}

func extensionOf(block content.Block) string {
	extensions := map[string]string{
		"image/png":        ".png",
		"image/jpeg":       ".jpg",
		"image/gif":        ".gif",
		"image/webp":       ".webp",
		"image/svg+xml":    ".svg",
		"audio/wav":        ".wav",
		"audio/x-wav":      ".wav",
		"audio/mpeg":       ".mp3",
		"audio/ogg":        ".ogg",
		"audio/flac":       ".flac",
		"video/mp4":        ".mp4",
		"application/pdf":  ".pdf",
		"application/json": ".json",
		"application/zip":  ".zip",
		"application/gzip": ".gz",
		"text/markdown":    ".md",
		"text/html":        ".html",
		"text/csv":         ".csv",
		"text/plain":       ".txt",
	}
	mediaType, _, _ := strings.Cut(strings.ToLower(block.MIMEType), ";")
	if extension, known := extensions[strings.TrimSpace(mediaType)]; known {
		return extension
	}
	if block.QuotedData == "" {
		return ".txt"
	}
	return ".bin"
}

func plainName(text string) string {
	const maxRunes = 56 // at four bytes each, still a legal file name
	kept := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, text))
	return strings.Trim(string(kept[max(0, len(kept)-maxRunes):]), "._-")
}
