package main

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "/" + p.arch }

var allPlatforms = []platform{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}}

// parsePlatforms reads a list with commas or spaces. An empty one means all.
func parsePlatforms(list string) ([]platform, error) {
	var chosen []platform
	for _, name := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		os, arch, _ := strings.Cut(name, "/")
		p := platform{os, arch}
		if !slices.Contains(allPlatforms, p) {
			return nil, fmt.Errorf("the platform %q is not one of %v", name, allPlatforms)
		}
		if !slices.Contains(chosen, p) {
			chosen = append(chosen, p)
		}
	}
	if len(chosen) == 0 {
		return allPlatforms, nil
	}
	return chosen, nil
}

// check passes a binary that runs on the platform with nothing else installed.
func (p platform) check(binary []byte) error {
	if p.os == "darwin" {
		return checkMachO(binary, map[string]macho.Cpu{"amd64": macho.CpuAmd64, "arm64": macho.CpuArm64}[p.arch])
	}
	return checkELF(binary, map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[p.arch])
}

func checkELF(binary []byte, machine elf.Machine) error {
	program, err := elf.NewFile(bytes.NewReader(binary))
	if err != nil {
		return fmt.Errorf("the binary is not for Linux: %w", err)
	}
	if program.Machine != machine {
		return fmt.Errorf("the binary is for %s, not %s", program.Machine, machine)
	}
	if slices.ContainsFunc(program.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP || segment.Type == elf.PT_DYNAMIC }) {
		return errors.New("the binary is linked dynamically")
	}
	return nil
}

// checkMachO allows the system's own libraries, without which macOS runs no program.
func checkMachO(binary []byte, cpu macho.Cpu) error {
	program, err := macho.NewFile(bytes.NewReader(binary))
	if err != nil {
		return fmt.Errorf("the binary is not for macOS: %w", err)
	}
	if program.Cpu != cpu {
		return fmt.Errorf("the binary is for %s, not %s", program.Cpu, cpu)
	}
	libraries, err := program.ImportedLibraries()
	for _, library := range libraries {
		if !strings.HasPrefix(library, "/usr/lib/") && !strings.HasPrefix(library, "/System/Library/") {
			return fmt.Errorf("the binary needs %s, which is no part of macOS", library)
		}
	}
	return err
}
