"""The commands that destroy hosted resources, and the flags that stop them asking first."""

from guards.danger.tools import Use, table

STACK = "every resource of a stack"
CLUSTER = "a cluster"
DATABASE = "a hosted database"
BUCKET = "a bucket"
OBJECTS = "every object under a bucket or prefix"
VOLUME = "a volume and its data"
SERVER = "a server"
APP = "a hosted app"
PROJECT = "a whole project"
BACKUP = "a backup"
RESOURCE = "a hosted resource"
REPOSITORY = "a repository"
KEY = "a key or a secret, beyond recovery"

_TERRAFORM = "terraform tofu terragrunt terramate"
_APPROVED = "-auto-approve --auto-approve --terragrunt-non-interactive --non-interactive"
_RUN_ALL = r"(?:(?:run-all|run|stack run) )?"
_YES = "-y --yes"
_FORCE = "-f --force"
_QUIET = "-q --quiet"
_UNASKED = "-force -noconfirm"
_TRACK = r"(?:alpha |beta )?"
_COMPOSE = "docker docker-compose podman podman-compose nerdctl"

_PROVISIONERS = (
    Use(_TERRAFORM, rf"{_RUN_ALL}destroy(?:-all)?", STACK, f"{_APPROVED} -force"),
    Use(_TERRAFORM, rf"{_RUN_ALL}apply", STACK, _APPROVED, needs="-destroy --destroy"),
    Use("cdktf", "destroy", STACK, _APPROVED),
    Use("pulumi", "destroy|down|dn", STACK, f"{_YES} -f --skip-preview", unless="--preview-only"),
    Use("pulumi", "stack rm", "the state of a stack that still has resources", _YES, _FORCE),
    Use("cdk aws-cdk", "destroy", STACK, _FORCE),
    Use("serverless sls sst", "remove", STACK),
    Use("sam", "delete", STACK, "--no-prompts"),
    Use("azd", "down", STACK, "--force"),
    Use(
        "amplify ampx copilot", r"(?:(?:app|env|svc) )?(?:delete|remove)", STACK, f"{_YES} {_FORCE}"
    ),
    Use("eb", "terminate", STACK, "--force"),
    Use("aws-nuke", "", PROJECT, "--force --no-prompt", needs="--no-dry-run"),
    Use("cloud-nuke", "aws|gcp", PROJECT, "--force"),
    Use("eksctl", "delete cluster", CLUSTER),
    Use("kops", "delete cluster", CLUSTER, _YES),
    Use("kubeadm", "reset", "a cluster's node and its state", _FORCE),
    Use("helm", "uninstall|delete|del|un", "a release and its resources"),
    Use("helmfile", "destroy|delete", "every release", unless="-i --interactive"),
    Use("argocd", "app delete", APP, _YES),
    Use("flux", "uninstall", "Flux and what it manages", "-s --silent"),
    Use("velero", "backup delete|delete backup", BACKUP, "--confirm"),
    Use("nomad", r"(?:job )?stop", APP, needs="-purge", doubtful=True),
)
# By service and operation. The SDKs use the same names.
AWS_OPERATIONS = (
    ("cloudformation", r"delete-stack(?:-set|-instances)?", STACK),
    ("s3api", "delete-bucket", BUCKET),
    ("rds|docdb|neptune", r"delete-(?:db-instance|db-cluster|global-cluster)", DATABASE),
    ("dynamodb", "delete-table", DATABASE),
    ("elasticache", r"delete-(?:cache-cluster|replication-group|serverless-cache)", DATABASE),
    ("opensearch|es", r"delete-(?:elasticsearch-)?domain", DATABASE),
    ("eks|ecs|redshift|kafka|memorydb", "delete-cluster", CLUSTER),
    ("ec2", "terminate-instances", SERVER),
    ("lightsail", "delete-instance", SERVER),
    ("autoscaling", "delete-auto-scaling-group", SERVER),
    ("ec2|efs|fsx", r"delete-(?:volume|file-system)", VOLUME),
    (
        "rds|ec2|backup|dynamodb",
        r"delete-(?:(?:db-(?:cluster-)?)?snapshot|backup(?:-vault)?|recovery-point)",
        BACKUP,
    ),
    ("elasticbeanstalk|amplify", r"terminate-environment|delete-app(?:lication)?", APP),
    ("ecr", "delete-repository", "a repository of images"),
    ("kms", "schedule-key-deletion", KEY),
    ("route53", "delete-hosted-zone", "a DNS zone"),
    ("cognito-idp", "delete-user-pool", "a pool of user accounts"),
    ("organizations|account", "close-account", PROJECT),
    (
        "ec2|lambda|ecs|sqs|kinesis|elbv2|eks",
        r"delete-(?:vpc|function|service|queue|stream|load-balancer|nodegroup)|purge-queue",
        RESOURCE,
    ),
)
_AWS = (
    Use("aws", "s3 rb", BUCKET, needs="--force"),
    Use("aws", "s3 rm", OBJECTS, needs="--recursive"),
    Use("aws", "secretsmanager delete-secret", KEY, needs="--force-delete-without-recovery"),
    *(Use("aws", f"(?:{service}) (?:{verb})", loss) for service, verb, loss in AWS_OPERATIONS),
    Use("remove-s3bucket", "", BUCKET, _UNASKED),
    Use("remove-cfnstack", "", STACK, _UNASKED),
    Use("remove-ec2instance", "", SERVER, _UNASKED),
    Use("remove-rdsdbinstance remove-rdsdbcluster remove-ddbtable", "", DATABASE, _UNASKED),
)
_GOOGLE = (
    *(
        Use("gcloud", f"{_TRACK}(?:{group}) delete", loss, _QUIET)
        for group, loss in (
            ("projects", PROJECT),
            (r"(?:container|dataproc|alloydb) clusters", CLUSTER),
            (r"(?:sql|spanner|bigtable|redis|firestore) (?:instances|databases)", DATABASE),
            (r"compute (?:instances|instance-groups managed)", SERVER),
            (r"compute disks|filestore instances", VOLUME),
            (r"compute snapshots|sql backups", BACKUP),
            (r"(?:deployment-manager|infra-manager) deployments", STACK),
            (r"(?:run|app) services", APP),
            (r"artifacts repositories", "a repository of images"),
            (r"secrets", KEY),
            (r"functions|compute networks|pubsub topics|dns managed-zones", RESOURCE),
        )
    ),
    Use("gcloud", f"{_TRACK}storage rm", OBJECTS, needs="-r --recursive"),
    Use("gcloud", rf"{_TRACK}storage rm \S+/\*\*", OBJECTS),
    Use("gsutil", "rm", OBJECTS, needs="-r"),
    Use("gsutil", r"rm \S+/\*\*", OBJECTS),
)
_AZURE = (
    *(
        Use("az", f"(?:{group}) delete", loss, _YES)
        for group, loss in (
            ("group", "a resource group and all that it holds"),
            ("aks", CLUSTER),
            ("vm", SERVER),
            ("disk", VOLUME),
            ("storage account", "a storage account and its data"),
            (r"sql (?:db|server|mi)|cosmosdb(?: \w+ database)?|redis", DATABASE),
            (r"(?:postgres|mysql|mariadb) (?:flexible-server(?: db)?|server|db)", DATABASE),
            (r"stack (?:group|sub)", STACK),
            (r"containerapp|staticwebapp", APP),
            (r"acr(?: repository)?", RESOURCE),
        )
    ),
    Use("az", r"storage (?:container|share) delete", BUCKET),
    Use("az", r"storage (?:blob|file) delete-batch", OBJECTS),
    Use("az", r"(?:webapp|functionapp) delete", APP),
    Use("az", r"keyvault (?:\w+ )?purge", KEY),
    Use("az", r"(?:resource|vmss) delete", RESOURCE),
    Use("azcopy", "rm|remove", OBJECTS, needs="--recursive"),
    Use(
        "remove-azresourcegroup remove-azurermresourcegroup",
        "",
        "a resource group and all that it holds",
        _UNASKED,
    ),
    Use("remove-azakscluster", "", CLUSTER, _UNASKED),
    Use("remove-azvm remove-azvmss remove-vm", "", SERVER, _UNASKED),
    Use("remove-azdisk", "", VOLUME, _UNASKED),
    Use(
        "remove-azstorageaccount remove-azstoragecontainer remove-azstorageshare",
        "",
        BUCKET,
        _UNASKED,
    ),
    Use("remove-azsqldatabase remove-azcosmosdbaccount", "", DATABASE),
    Use(
        "remove-azsqlserver remove-azpostgresqlflexibleserver "
        "remove-azmysqlflexibleserver remove-azrediscache",
        "",
        DATABASE,
        _UNASKED,
    ),
    Use("remove-azwebapp remove-azfunctionapp", "", APP, _UNASKED),
    Use("remove-azkeyvault remove-azresource", "", RESOURCE, _UNASKED),
)
_PLATFORMS = (
    Use("doctl", r"(?:kubernetes|k8s|k) cluster (?:delete|rm)", CLUSTER, _FORCE),
    Use("doctl", r"(?:databases?|db) (?:db )?(?:delete|rm)", DATABASE, _FORCE),
    Use("doctl", r"compute droplet (?:delete|rm)", SERVER, _FORCE),
    Use("doctl", r"compute volume (?:delete|rm)", VOLUME, _FORCE),
    Use("doctl", r"apps? (?:delete|rm)", APP, _FORCE),
    Use("fly flyctl", r"(?:apps? )?(?:destroy|delete)", APP, _YES),
    Use("fly flyctl", r"vol(?:umes?)? (?:destroy|delete|rm)", VOLUME, _YES),
    Use("fly flyctl", r"(?:machines?|m) (?:destroy|remove|rm)", SERVER, _FORCE, doubtful=True),
    Use("heroku", r"(?:apps:)?(?:destroy|delete)", APP, "-c --confirm"),
    Use("heroku", r"addons:(?:destroy|remove)", "an add-on and its data", "-c --confirm"),
    Use("vercel vc", r"(?:projects? )?(?:remove|rm)", APP, _YES, unless="-s --safe"),
    Use("netlify ntl", "sites:delete", APP, _FORCE),
    Use("railway", r"(?:(?:environment|project|volume) )?delete", APP, _YES),
    Use("dokku", r"\w+:destroy", APP, _FORCE),
    Use("kamal", "remove", APP, "-y --confirmed"),
    Use("wrangler", r"r2 bucket delete|kv[: ]namespace delete", BUCKET),
    Use("wrangler", "d1 delete", DATABASE, "-y --skip-confirmation"),
    Use("wrangler", "delete", APP, "--force"),
    Use("supabase neon neonctl", "projects delete", PROJECT),
    Use("pscale turso", r"(?:database|db) (?:delete|destroy)", DATABASE, f"--force {_YES}"),
    Use("atlas", r"clusters? delete", DATABASE, "--force"),
    Use("hcloud openstack", "server delete", SERVER),
    Use("hcloud openstack", "volume delete", VOLUME),
    Use("openstack", "stack delete", STACK, _YES),
    Use("linode-cli", r"(?:linodes|volumes) delete|lke cluster-delete", SERVER),
    Use(
        "oci",
        r"compute instance terminate|os bucket delete|os object bulk-delete",
        RESOURCE,
        "--force",
    ),
    Use("gh glab", "repo delete", REPOSITORY, f"{_YES} --confirm"),
    Use("kafka-topics kafka-topics.sh", "", "a topic and its messages", needs="--delete"),
)
_STORAGE = (
    Use("rclone", "purge|delete", OBJECTS, unless="-n -i --interactive"),
    Use("mc", "rb", BUCKET, needs="--force"),
    Use("mc", "rm", OBJECTS, "--force", needs="-r --recursive"),
    Use("s3cmd", "rb|del|rm", OBJECTS, needs="-r --recursive", unless="-n"),
    Use("s5cmd", r"rm \S+/\*", OBJECTS),
    Use("zfs zpool", r"destroy [^@#\s]+", VOLUME, unless="-n"),
    Use("lvremove", "", VOLUME, f"{_FORCE} {_YES}", doubtful=True),
)
TOOLS = table(*_PROVISIONERS, *_AWS, *_GOOGLE, *_AZURE, *_PLATFORMS, *_STORAGE)
# These act on the machine that runs them, which is usually a developer's own.
CONTAINER_TOOLS = table(
    Use(
        _COMPOSE,
        r"(?:compose (?:\S+ )*)?down",
        "the volumes of a Compose project",
        needs="-v --volumes",
        doubtful=True,
    ),
    Use(_COMPOSE, r"volume (?:rm|remove)", VOLUME, doubtful=True),
    Use(_COMPOSE, "volume prune", "every unused volume", _FORCE),
    Use(_COMPOSE, "system prune", "every unused volume", _FORCE, needs="--volumes"),
    Use(_COMPOSE, r"stack (?:rm|remove|down)", STACK, doubtful=True),
)
