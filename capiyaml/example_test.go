package capiyaml_test

import (
	"fmt"
	"log"
	"os"

	"github.com/trellis-hub/trellis/capiyaml"
)

func Example() {
	data, err := os.ReadFile("../examples/blueprints/docker.yaml")
	if err != nil {
		log.Fatal(err)
	}
	// A provider passes capiyaml.NewMapping[ItsMachineTemplate](itsKind) here.
	parser, builder, err := capiyaml.NewWorkersParserAndBuilder(capiyaml.AnyKind())
	if err != nil {
		log.Fatal(err)
	}
	parser.Variables = map[string]string{"CLUSTER_NAME": "dev"}
	if err := parser.Parse(builder, capiyaml.Source{Name: "docker.yaml", Data: data}); err != nil {
		log.Fatal(err)
	}
	for _, group := range builder.Workers.Groups {
		fmt.Println(group.Key, *group.MachineDeployment.V1Beta2.Spec.Replicas, group.ProviderMachineTemplate.Key)
	}
	// Output: MachineDeployment dev-workers 2 DockerMachineTemplate dev
}
