package bosh

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/trellis-hub/trellis/internal/pki"
)

const stateFile = "state.json"

// state is all that survives a restart.
type state struct {
	DirectorAddr, UAAAddr string
	Authority             map[string][]byte
	UUID                  string
	TokenKey              string
	Clients               map[string]client

	// Published is keyed by URL; Releases and Stemcells by name/version.
	Published, Releases, Stemcells map[string]Archive
	// Configs has every version, and Tasks every task, oldest first.
	Configs              []Config
	Tasks                []*task
	LastConfig, LastTask int
	Deployments          map[string]*deployment
	// Variables has the absolute names that the config server knows.
	Variables map[string]bool
}

func newState() (*state, error) {
	authority, err := pki.NewAuthority(time.Now())
	if err != nil {
		return nil, err
	}
	encoded, err := authority.Encode()
	admin := client{ID: adminClient, Secret: rand.Text(), Grants: []string{clientCredentials}, Authorities: []string{"bosh.admin", clientsAdmin}}
	return &state{
		Authority:   encoded,
		UUID:        newUUID(),
		TokenKey:    rand.Text(),
		Clients:     map[string]client{adminClient: admin},
		Published:   map[string]Archive{},
		Releases:    map[string]Archive{},
		Stemcells:   map[string]Archive{},
		Deployments: map[string]*deployment{},
		Variables:   map[string]bool{},
	}, err
}

func loadState(dir string) (*state, error) {
	if dir == "" {
		return newState()
	}
	data, err := os.ReadFile(filepath.Join(dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return newState()
	}
	if err != nil {
		return nil, err
	}
	var loaded state
	if err := json.Unmarshal(data, &loaded); err != nil {
		return nil, err
	}
	for _, t := range loaded.Tasks {
		if t.active() && !t.Started.IsZero() {
			t.State = stateTimeout // Its worker is gone.
		}
	}
	return &loaded, nil
}

// write replaces the file in one step, so that a kill leaves the old state or the new.
func (s *state) write(dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, stateFile)
	if err := os.WriteFile(path+".new", encode(s), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func newUUID() string { return string(uuid.NewUUID()) }

func sortedKeys[V any](values map[string]V) []string { return slices.Sorted(maps.Keys(values)) }

func sortedValues[V any](values map[string]V) []V {
	var sorted []V
	for _, key := range sortedKeys(values) {
		sorted = append(sorted, values[key])
	}
	return sorted
}
