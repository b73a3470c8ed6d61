package report

import (
	"encoding/json"
	"io"

	"sagasim/scenarios"
)

type jsonPreset struct {
	Name         string                     `json:"name"`
	Title        string                     `json:"title"`
	Version      string                     `json:"version"`
	About        string                     `json:"about"`
	Design       map[string]json.RawMessage `json:"design"`
	Assumes      []string                   `json:"assumes"`
	Approximates []string                   `json:"approximates"`
	Changes      []jsonPresetChange         `json:"changes"`
	Sources      []string                   `json:"sources"`
}

type jsonPresetChange struct {
	How    string                     `json:"how"`
	Design map[string]json.RawMessage `json:"design"`
}

// PresetsJSON writes all that some presets say, for programs.
func PresetsJSON(w io.Writer, all []*scenarios.Preset) error {
	var list struct {
		Presets []jsonPreset `json:"presets"`
	}
	// An empty list is not to be null.
	texts := func(texts []string) []string { return append([]string{}, texts...) }
	for _, p := range all {
		entry := jsonPreset{p.Ref, p.Title, p.Version, p.About, typedSettings(p.Settings), texts(p.Assumes), texts(p.Approximates), []jsonPresetChange{}, texts(p.Sources)}
		for _, c := range p.Changes {
			entry.Changes = append(entry.Changes, jsonPresetChange{c.How, typedSettings(c.Settings)})
		}
		list.Presets = append(list.Presets, entry)
	}
	return writeJSON(w, "", list, "\n")
}

func typedSettings(settings []scenarios.Setting) map[string]json.RawMessage {
	design := map[string]json.RawMessage{}
	for _, s := range settings {
		design[s.Key] = typed(s.Key, s.Value)
	}
	return design
}
