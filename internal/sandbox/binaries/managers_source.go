package binaries

import (
	"fmt"
	"strings"
)

// eagerCache is appended to each manager. The setter is the one that Cluster API's own tests use.
const eagerCache = `
func setupEagerCache(ctx context.Context, mgr ctrl.Manager, options clustercache.Options, c controller.Options) (clustercache.ClusterCache, error) {
	cache, err := clustercache.SetupWithManager(ctx, mgr, options, c)
	if err == nil {
		cache.(interface{ SetConnectionCreationRetryInterval(time.Duration) }).SetConnectionCreationRetryInterval(time.Second)
	}
	return cache, err
}
`

type edit struct{ from, to string }

// mainEdits are all that differs from upstream.
func mainEdits(packageName string) []edit {
	return []edit{
		// One program for all three is linked once.
		{"\npackage main\n", "\npackage " + packageName + "\n"},
		{"\nfunc main() {", "\nfunc Main() {"},
		// No flag keeps the webhook server off the other interfaces.
		{"webhook.Options{", `webhook.Options{Host: "127.0.0.1",`},
		// A simulated host boots in seconds, and the next attempt to connect would come after 30.
		{"clustercache.SetupWithManager(", "setupEagerCache("},
	}
}

// adaptMain turns a manager's main.go into a package of the sandbox's program.
func adaptMain(source, packageName string) (string, error) {
	for _, e := range mainEdits(packageName) {
		if count := strings.Count(source, e.from); count != 1 {
			return "", fmt.Errorf("its main.go has %q %d times, not once; adjust mainEdits to this version of Cluster API", e.from, count)
		}
		source = strings.Replace(source, e.from, e.to, 1)
	}
	return source + eagerCache, nil
}
