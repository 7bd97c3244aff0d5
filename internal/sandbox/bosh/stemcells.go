package bosh

import (
	"net/http"
	"strings"
)

type stemcellBody struct {
	Name        string  `json:"name"`
	OS          string  `json:"operating_system"`
	Version     string  `json:"version"`
	CID         string  `json:"cid"`
	CPI         string  `json:"cpi"`
	Deployments []named `json:"deployments"`
}

type named struct {
	Name string `json:"name" yaml:"name"`
}

func (s *Server) listStemcells(*call) (reply, error) {
	stemcells := []stemcellBody{}
	for _, a := range inOrder(s.state.Stemcells) {
		body := stemcellBody{Name: a.Name, OS: a.os(), Version: a.Version, CID: "image-" + a.Name + "-" + a.Version, Deployments: []named{}}
		for _, user := range s.state.usersOf(a) {
			body.Deployments = append(body.Deployments, named{user})
		}
		stemcells = append(stemcells, body)
	}
	return unlabelledJSON(http.StatusOK, stemcells), nil
}

func (s *Server) postStemcell(c *call) (reply, error) {
	upload, err := readUpload(c)
	if err != nil {
		return reply{}, err
	}
	return s.enqueue(c, &task{Type: updateStemcell, Task: Task{Description: "create stemcell"}, Input: upload})
}

// deleteStemcell leaves it to the task to find the stemcell absent.
func (s *Server) deleteStemcell(c *call) (reply, error) {
	name, version := c.PathValue("name"), c.PathValue("version")
	return s.enqueue(c, &task{
		Type: deleteStemcell, Task: Task{Description: "delete stemcell: " + archiveKey(name, version)}, Input: input{Name: name, Version: version},
	})
}

func (r *run) uploadStemcell() (string, error) {
	var a Archive
	steps := []step{{"Downloading remote stemcell", func() (err error) {
		a, err = r.download("stemcell")
		return err
	}}}
	if r.Input.Checksum != "" {
		steps = append(steps, step{"Verifying remote stemcell", func() error { return r.verify(a, codeStemcellChecksum) }})
	}
	steps = append(steps, step{"Verifying stemcell manifest", func() error {
		if !a.Stemcell {
			return fail(codeGeneric, "No such file or directory @ rb_sysopen - stemcell.MF")
		}
		return nil
	}}, step{"Save stemcell", func() error {
		if _, exists := r.state.Stemcells[a.key()]; !exists {
			r.state.Stemcells[a.key()] = a
		}
		return nil
	}})
	err := r.stage("Update stemcell", steps...)
	return "/stemcells/" + a.key(), err
}

func (r *run) deleteStemcell() (string, error) {
	key := archiveKey(r.Input.Name, r.Input.Version)
	if err := r.pause(); err != nil {
		return "", err
	}
	a, exists := r.state.Stemcells[key]
	if !exists {
		return "", fail(codeStemcellNotFound, "Stemcell '%s' doesn't exist", key)
	}
	if users := r.state.usersOf(a); len(users) > 0 {
		return "", fail(codeStemcellInUse, "Stemcell '%s' is still in use by: %s", key, strings.Join(users, ", "))
	}
	delete(r.state.Stemcells, key)
	return "/stemcells/" + key, nil
}
