// Package demo makes what the sandbox offers to tenants: a catalogue of stand-ins, a class and a tenant.
package demo
