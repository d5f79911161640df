// Command cert-manager runs cert-manager's own controllers and webhook on loopback.
//
// Upstream's programs are separate modules that cannot be installed by version, and its
// webhook listens on every interface. This one wires up the same packages, and
// keeps their cache of Secrets from falling behind an issuance.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	webhookconfig "github.com/cert-manager/cert-manager/internal/apis/config/webhook"
	"github.com/cert-manager/cert-manager/internal/webhook"
	"github.com/cert-manager/cert-manager/pkg/controller"
	"github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/approver"
	"github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/ca"
	"github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/selfsigned"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/issuing"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/keymanager"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/readiness"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/requestmanager"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/revisionmanager"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/trigger"
	"github.com/cert-manager/cert-manager/pkg/controller/clusterissuers"
	"github.com/cert-manager/cert-manager/pkg/controller/issuers"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/ca"         // registers the issuer
	_ "github.com/cert-manager/cert-manager/pkg/issuer/selfsigned" // registers the issuer
	"github.com/cert-manager/cert-manager/pkg/logs"
	"github.com/cert-manager/cert-manager/pkg/webhook/admission"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Upstream's default for --concurrent-workers.
const workers = 5

var controllerGroups = map[string][]string{
	"certificates": {
		trigger.ControllerName, keymanager.ControllerName, requestmanager.ControllerName,
		issuing.ControllerName, readiness.ControllerName, revisionmanager.ControllerName,
	},
	"approver":   {approver.ControllerName},
	"ca":         {ca.CRControllerName, issuers.ControllerName, clusterissuers.ControllerName},
	"selfsigned": {selfsigned.CRControllerName},
}

func main() {
	flags := flag.NewFlagSet("cert-manager", flag.ExitOnError)
	kubeconfig := flags.String("kubeconfig", "", "the cluster to serve")
	groups := flags.String("controllers", "certificates,approver,ca,selfsigned", "groups of controllers to run")
	qps := flags.Int("qps", 20, "calls to the API server in a second; the default is upstream's")
	address := flags.String("webhook-address", "", "where to serve the webhook; none if empty")
	certFile := flags.String("tls-cert", "", "the webhook's certificate")
	keyFile := flags.String("tls-key", "", "the webhook's key")
	_ = flags.Parse(os.Args[1:]) // exits on error
	ctrllog.SetLogger(logs.Log)

	secrets, err := startControllers(*kubeconfig, strings.Split(*groups, ","), *qps)
	if err != nil {
		log.Fatal(err)
	}
	if *address == "" {
		select {}
	}
	log.Fatal(serveWebhook(*kubeconfig, *address, *certFile, *keyFile, secrets))
}

func startControllers(kubeconfig string, groups []string, qps int) (secrets secretCache, _ error) {
	ctx := logs.NewContext(context.Background(), logs.Log)
	// Upstream's defaults.
	factory, err := controller.NewContextFactory(ctx, controller.ContextOptions{
		Kubeconfig:         kubeconfig,
		KubernetesAPIQPS:   float32(qps),
		KubernetesAPIBurst: max(50, qps),
		IssuerOptions:      controller.IssuerOptions{ClusterResourceNamespace: "cert-manager"},
		CertificateOptions: controller.CertificateOptions{
			CopiedAnnotationPrefixes:                 []string{"*", "-kubectl.kubernetes.io/"},
			CertificateRequestMinimumBackoffDuration: time.Hour,
			CertificateRequestMaximumBackoffDuration: 32 * time.Hour,
		},
	})
	if err != nil {
		return secrets, err
	}
	shared, err := factory.Build()
	if err != nil {
		return secrets, err
	}
	// Its reads must not use up the controllers' rate.
	unlimited := rest.CopyConfig(shared.RESTConfig)
	unlimited.RateLimiter, unlimited.QPS = nil, -1
	if secrets.live, err = kubernetes.NewForConfig(unlimited); err != nil {
		return secrets, err
	}
	secrets.cached = shared.KubeSharedInformerFactory.Secrets().Lister()
	for _, group := range groups {
		names, known := controllerGroups[group]
		if !known {
			return secrets, fmt.Errorf("no group of controllers is called %q", group)
		}
		for _, name := range names {
			runner, err := controller.Known()[name](factory)
			if err != nil {
				return secrets, fmt.Errorf("building %s: %w", name, err)
			}
			go func() { log.Fatalf("%s stopped: %v", name, runner.Run(workers, ctx)) }()
		}
	}
	// A factory starts only the informers that have been asked for, so this comes last.
	shared.SharedInformerFactory.Start(ctx.Done())
	shared.KubeSharedInformerFactory.Start(ctx.Done())
	return secrets, nil
}

func serveWebhook(kubeconfig, address, certFile, keyFile string, secrets secretCache) error {
	server, err := webhook.NewCertManagerWebhookServer(logs.Log, webhookconfig.WebhookConfiguration{KubeConfig: kubeconfig})
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/mutate", admission.NewCustomMutationWebhook(server.MutationWebhook))
	mux.Handle("/validate", secrets.beforeNewRevision(admission.NewCustomValidationWebhook(server.ResourceScheme, server.ValidationWebhook)))
	return http.ListenAndServeTLS(address, certFile, keyFile, mux)
}
