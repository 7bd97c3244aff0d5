package bosh

import "slices"

// The methods here stand for people who change the Director or UAA behind a client's back. They leave no task.

// SetAuthorities replaces a client's authorities. A client that is absent is created, without a secret.
func (s *Server) SetAuthorities(id string, authorities ...string) {
	s.editClient(id, func(c *client) { c.Authorities = slices.Clone(authorities) })
}

// SetSecret replaces a client's secret. A client that is absent is created, without authorities.
func (s *Server) SetSecret(id, secret string) {
	s.editClient(id, func(c *client) { c.Secret = secret })
}

func (s *Server) editClient(id string, edit func(*client)) {
	s.change(func() {
		c, exists := s.state.Clients[id]
		if !exists {
			c = client{ID: id, Grants: []string{clientCredentials}, Scopes: []string{noAuthority}, Authorities: []string{noAuthority}}
		}
		edit(&c)
		s.state.Clients[id] = c
	})
}

// RemoveClient deletes a client. The Director accepts its tokens until they expire.
func (s *Server) RemoveClient(id string) { s.change(func() { delete(s.state.Clients, id) }) }

// Preload adds a release or stemcell.
func (s *Server) Preload(a Archive) {
	s.change(func() {
		if a.Stemcell {
			s.state.Stemcells[a.key()] = a
		} else {
			s.state.Releases[a.key()] = a
		}
	})
}

// Vanish removes a release or stemcell, even one in use.
func (s *Server) Vanish(name, version string) {
	s.change(func() {
		delete(s.state.Releases, archiveKey(name, version))
		delete(s.state.Stemcells, archiveKey(name, version))
	})
}

// PutConfig adds a version of a cloud config, unchecked. Without a team it is unowned.
func (s *Server) PutConfig(name, content, team string) {
	s.change(func() { s.state.addConfig(Config{Type: cloudType, Name: name, Team: team, Content: content}) })
}

// RemoveConfig deletes every version of a cloud config.
func (s *Server) RemoveConfig(name string) {
	s.change(func() { s.state.removeConfig(cloudType, name) })
}

// RemoveDeployment deletes a deployment and its instances.
func (s *Server) RemoveDeployment(name string) {
	s.change(func() { delete(s.state.Deployments, name) })
}

// SetManifest replaces a deployment's manifest, unchecked, and leaves its instances due for an update.
// A deployment that is absent is created, without a team.
func (s *Server) SetManifest(name, text string) {
	s.change(func() {
		d, exists := s.state.Deployments[name]
		if !exists {
			d = &deployment{Name: name}
			s.state.Deployments[name] = d
		}
		d.Manifest = text
		for _, i := range d.Instances {
			i.Applied = ""
		}
	})
}

// SetVariable tells the config server of a variable, by its absolute name.
func (s *Server) SetVariable(name string) { s.change(func() { s.state.Variables[name] = true }) }

// ForgetTasks drops all ended tasks, as retention does. Their ids are not used again.
func (s *Server) ForgetTasks() {
	s.change(func() { s.state.Tasks = slices.DeleteFunc(s.state.Tasks, func(t *task) bool { return !t.active() }) })
}

// SetUUID makes the Director look like another one at the same address.
func (s *Server) SetUUID(uuid string) { s.change(func() { s.state.UUID = uuid }) }
