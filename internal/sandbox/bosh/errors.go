package bosh

import (
	"errors"
	"fmt"
	"net/http"
)

// The Director's error codes.
const (
	codeGeneric = 100

	codeTaskNotFound  = 10000
	codeTaskCancelled = 10001

	codeReleaseManifestNotFound = 30003
	codeReleaseNotFound         = 30005
	codeReleaseVersionNotFound  = 30006
	codeReleaseInUse            = 30007
	codeReleaseVersionInUse     = 30008
	codeReleaseCommit           = 30014
	codeReleaseChecksum         = 30015

	codeInvalidType  = 40000
	codeMissingField = 40001
	codeBelowMinimum = 40002
	codeInvalidValue = 40005

	codeStemcellNotFound   = 50003
	codeStemcellInUse      = 50004
	codeStemcellAliasTaken = 50005
	codeStemcellChecksum   = 50007

	codeDeploymentNotFound = 70000
	codeContextIDTooLong   = 70010
	codeResourceNotFound   = 100002

	codeCompilationNetwork   = 120001
	codeCompilationAZ        = 120002
	codeCompilationVMType    = 120003
	codeCompilationExtension = 120005
	codeCompilationVM        = 120007

	codeAddressTaken     = 130008
	codeAddressNotStatic = 130009
	codeNetworkFull      = 130011

	codeUnknownRelease  = 140002
	codeUnknownVMType   = 140004
	codeUnknownStemcell = 140005
	codeNoNetwork       = 140009
	codeJobTwice        = 140010
	codeLifecycle       = 140011
	codeUnknownDiskType = 140012
	codeInvalidDisk     = 140013
	codeMixedAZs        = 140016
	codeEmptyAZs        = 140017
	codeUnknownAZ       = 140018
	codeGroupVM         = 140022
	codeUnknownJob      = 140029

	codeUnknownNetwork   = 150001
	codeStaticIPMismatch = 150002
	codeNoDefaultNetwork = 150005
	codeNetworkLacksAZ   = 150006
	codeStaticIPWrongAZ  = 150007
	codeStaticOnDynamic  = 150008
	codeStaticIPTwice    = 150009

	codeSubnetsOverlap  = 160001
	codeInvalidRange    = 160002
	codeInvalidGateway  = 160003
	codeInvalidDNS      = 160004
	codeReservedOutside = 160005
	codeStaticOutside   = 160006
	codeSubnetUnknownAZ = 160007
	codeNetworkProperty = 160008
	codeRangeFormat     = 160010

	codeWatchTime = 180001

	codeDuplicateRelease   = 190002
	codeDuplicateVMType    = 190004
	codeDuplicateExtension = 190005
	codeDuplicateGroup     = 190006
	codeDuplicateNetwork   = 190007
	codeNoNetworks         = 190008
	codeNameTaken          = 190009
	codeNetworkType        = 190010
	codeDuplicateDiskType  = 190013
	codeDuplicateAZ        = 190017
	codeNoStemcells        = 190019

	codeJobNotRunning      = 400007
	codeCanonicalName      = 420001
	codeBadManifest        = 440001
	codeBadConfigRequest   = 440010
	codeBadConfig          = 440011
	codeConfigNotFound     = 440012
	codeRemoteException    = 450001
	codeVariableGeneration = 540005
	codeVariablesFormat    = 560000
	codeConfigMerge        = 570000
	codeMissingScope       = 600000
	codeInvalidJSON        = 710001
)

// failure is an error as the Director reports it, in an answer or in a task's events.
type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func fail(code int, format string, args ...any) error {
	return &failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

func missing(property string) error {
	return fail(codeMissingField, "Required property '%s' was not specified in object", property)
}

func asFailure(err error) *failure {
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	return &failure{Code: codeGeneric, Message: err.Error()}
}

func (f *failure) Error() string { return f.Message }

func (f *failure) status() int {
	switch f.Code {
	case codeTaskNotFound, codeReleaseNotFound, codeReleaseVersionNotFound, codeDeploymentNotFound, codeConfigNotFound:
		return http.StatusNotFound
	case codeMissingScope:
		return http.StatusUnauthorized
	}
	return http.StatusBadRequest
}
