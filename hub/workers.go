package hub

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const maxWorkers = 4096

// withDefaultWorkers gives many to the controllers whose passes mostly wait for shoots or chart servers.
func withDefaultWorkers(configured map[string]int) (map[string]int, error) {
	workers := map[string]int{
		"registry": 64, "access": 64, "installer": 64, "extension": 32, "backupbucket": 32, "backupentry": 32,
		"bosh": 64, "baremetal": 32, "binding": 32, "crossplane": 32, "blueprint": 8, "claim": 8,
		"deployment": 16, "demand": 8, "rollout": 4, "plan": 4,
	}
	for name, count := range configured {
		if _, known := workers[name]; !known {
			return nil, fmt.Errorf("workers: there is no controller %q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(workers)), ", "))
		}
		if count < 1 || count > maxWorkers {
			return nil, fmt.Errorf("workers: %s=%d is not between 1 and %d", name, count, maxWorkers)
		}
		workers[name] = count
	}
	return workers, nil
}
