package inputs

import "testing"

func TestMask(t *testing.T) {
	for _, row := range []struct {
		why           string
		secrets       Secrets
		message, want string
	}{
		{"every time it occurs", Secrets{"hunter2"}, "hunter2 is not hunter2", "*** is not ***"},
		{"as a Secret's data", Secrets{"hunter2"}, "data: aHVudGVyMg==", "data: ***"},
		{"as the API server quotes it", Secrets{`a"b\c`}, `Invalid value: "a\"b\\c"`, `Invalid value: "***"`},
		{"as a schema error quotes it", Secrets{`it's "x"`}, `'it\'s "x"' does not match`, `'***' does not match`},
		{"as toJson writes it", Secrets{"a<b&c"}, `{"token":"a\u003cb\u0026c"}`, `{"token":"***"}`},
		{"without the newline that echo added", Secrets{"hunter2\n"}, "got hunter2.", "got ***."},
		{"one line of a key", Secrets{"first line\n  second line\n"}, "near second line", "near ***"},
		{"one that holds another", Secrets{"pass", "password1"}, "password1", "***"},
		{"too short to mask without giving it away", Secrets{"a", ""}, "a chart", "a chart"},
	} {
		t.Run(row.why, func(t *testing.T) {
			if got := row.secrets.Mask(row.message); got != row.want {
				t.Errorf("got %q, want %q", got, row.want)
			}
		})
	}
}

func TestMaskFindsASecretInAJSONPointer(t *testing.T) {
	if got := (Secrets{"ab/cd~e"}).Mask("changed at /spec/ab~1cd~0e"); got != "changed at /spec/***" {
		t.Errorf("got %q", got)
	}
}
