package bosh

import (
	"regexp"
	"slices"
	"strings"
)

var teamScope = regexp.MustCompile(`^bosh\.teams\.([^.]*)\.(admin|read)$`)

// teams returns those in which a token has one of the roles.
func (c claims) teams(roles ...string) []string {
	var teams []string
	for _, scope := range c.Scopes {
		if match := teamScope.FindStringSubmatch(scope); match != nil && slices.Contains(roles, match[2]) {
			teams = append(teams, match[1])
		}
	}
	return teams
}

// admins returns the scopes that may change what the teams own.
func (s *state) admins(teams ...string) []string {
	scopes := []string{"bosh.admin", "bosh." + s.UUID + ".admin"}
	for _, team := range teams {
		scopes = append(scopes, "bosh.teams."+team+".admin")
	}
	return scopes
}

// readers returns the scopes that may read what the teams own.
func (s *state) readers(teams ...string) []string {
	scopes := s.admins(teams...)
	for _, team := range teams {
		scopes = append(scopes, "bosh.teams."+team+".read")
	}
	return append(scopes, "bosh.read", "bosh."+s.UUID+".read")
}

// require refuses a token that has none of the scopes.
func (c claims) require(scopes []string) error {
	if c.hasAny(scopes...) {
		return nil
	}
	return fail(codeMissingScope, "Require one of the scopes: %s", strings.Join(scopes, ", "))
}

// permission returns the scopes that admit a caller to a route.
type permission func(*state, claims) []string

func onlyAdmins(s *state, _ claims) []string     { return s.admins() }
func onlyReaders(s *state, _ claims) []string    { return s.readers() }
func anyTeamAdmin(s *state, c claims) []string   { return s.admins(c.teams("admin")...) }
func anyTeamMember(s *state, c claims) []string  { return s.readers(c.teams("admin", "read")...) }
func readersOrTeams(s *state, c claims) []string { return s.readers(c.teams("admin")...) }

func adminsOr(scope string) permission {
	return func(s *state, _ claims) []string { return append(s.admins(), scope) }
}
