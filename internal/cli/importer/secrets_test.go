package importer

import (
	"strings"
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

func TestWhatCountsAsSecret(t *testing.T) {
	for _, row := range []struct {
		why, values string
		options     Options
		// want has the paths.
		want string
	}{
		{why: "by name", values: "{adminPassword: a, api_key: a, db: {pass: a, user: a}, oauth: {clientSecret: a}}", want: "adminPassword api_key db.pass oauth.clientSecret"},
		{why: "by a parent's name", values: "{credentials: {cloud: a}, secretEnv: {X: a}}", want: "credentials.cloud secretEnv.X"},
		{why: "by the name of a variable", values: "env: [{name: DB_PASSWORD, value: a}, {name: LEVEL, value: a}]", want: "env.0.value"},
		{why: "by a flag", values: "args: [--token, a, --password=b, --level, c]", want: "args.1 args.2"},
		{why: "by shape", values: "{a: 'postgres://app:pw@db/x', b: '-----BEGIN PRIVATE KEY-----', c: 'https://0123456789abcdef01@host/1', d: aB3dE5gH7jK9mN1pQ3sT5v}", want: "a b c d"},
		{why: "inside a file", values: `config: "user: a\npassword: b\n"`, want: "config"},
		{why: "repeated under a harmless name", values: "{password: correct-horse, extra: 'login correct-horse'}", want: "extra password"},
		{why: "not what only says where a secret is", values: "{existingSecret: a, tls: {secretName: a}, imagePullSecrets: [{name: a}], secretKeyRef: {name: a, key: b}}"},
		{why: "not keys of labels", values: "{tolerations: [{key: a}], topologyKey: zone}"},
		{why: "not digests, switches or blanks", values: "{image: {tag: 0123456789abcdef0123456789abcdef01234567}, auth: {enabled: true}, password: ''}"},
		{why: "the user knows better", values: "{users: {admin: a}, token: a, usersOnline: a}", options: Options{Secret: []string{"users"}, NotSecret: []string{"token"}}, want: "users.admin"},
		{why: "a number, if asked", values: "pin: 1234", options: Options{Secret: []string{"pin"}}, want: "pin"},
	} {
		screened, err := screen(runningOn(shootNamed("a"), "web", parse(t, row.values)), row.options, &Notes{})
		var paths []string
		rewrite(screened, place{}, func(at place, scalar any) any {
			if _, is := scalar.(secret); is {
				paths = append(paths, at.String())
			}
			return scalar
		})
		if got := strings.Join(paths, " "); got != row.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", row.why, got, err, row.want)
		}
	}
}

func TestASecretThatCannotBeAReferenceLeavesItsReleaseOut(t *testing.T) {
	all := append(onShoots(t, "number", "password: 918273"), onShoots(t, "patched", "{}")...)
	all[1].patches = []install.Patch{{Patch: "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {x: '918273'}}"}}
	result, printed := imported(t, all, known{}, Options{})
	if printed != "" || strings.Contains(strings.Join(result.Notes.Lines(), ""), "918273") {
		t.Errorf("the output is %q, and the notes are %q", printed, result.Notes.Lines())
	}
	wantNotes(t, result.Notes, "apps/number: password looks secret and is a number", "apps/patched: its patch 1 looks secret")
}
