package clusters

// WithPorts makes the clusters try the given ports before free ones.
func (o Options) WithPorts(ports ...int) Options {
	queue := make(chan int, len(ports))
	for _, port := range ports {
		queue <- port
	}
	o.choosePort = func() (int, error) {
		select {
		case port := <-queue:
			return port, nil
		default:
			return randomFreePort()
		}
	}
	return o
}

// APIServerPID returns the id of the running API server.
func (c *Cluster) APIServerPID() int { return c.apiServer.PID() }

// PIDs returns the ids of all servers.
func (s *Set) PIDs() []int {
	pids := []int{s.host.etcd.PID()}
	for _, c := range s.All() {
		pids = append(pids, c.apiServer.PID())
		if c.controllers != nil {
			pids = append(pids, c.controllers.PID())
		}
	}
	return pids
}
