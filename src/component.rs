//! The programs whose lines kinddx tells apart. `build.rs` includes this file too.

use serde::{Deserialize, Serialize};

/// Who wrote a line. `Config`, `Script` and `Workload` stay last: a pattern with no `components`
/// applies to all that come before them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Component {
    Kubelet,
    Containerd,
    Systemd,
    Kernel,
    /// The node's console.
    Serial,
    /// What the container runtime says of itself and of a node.
    Runtime,
    Etcd,
    Apiserver,
    ControllerManager,
    Scheduler,
    KubeProxy,
    Kindnet,
    Coredns,
    /// The local path provisioner.
    Storage,
    LoadBalancer,
    /// Any other program of a node.
    Other,
    /// A line with no known source, such as kind's own.
    Output,
    /// A kind config.
    Config,
    /// A script that a CI log echoes.
    Script,
    /// A pod of the user's.
    Workload,
}

impl Component {
    pub(crate) const COUNT: usize = Self::Workload as usize + 1;

    /// Those that the lines around a bare one can name.
    pub(crate) const ALL: [Self; 15] = [
        Self::Kubelet,
        Self::Containerd,
        Self::Systemd,
        Self::Kernel,
        Self::Serial,
        Self::Runtime,
        Self::Etcd,
        Self::Apiserver,
        Self::ControllerManager,
        Self::Scheduler,
        Self::KubeProxy,
        Self::Kindnet,
        Self::Coredns,
        Self::Storage,
        Self::LoadBalancer,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Kubelet => "kubelet",
            Self::Containerd => "containerd",
            Self::Systemd => "systemd",
            Self::Kernel => "kernel",
            Self::Serial => "serial",
            Self::Runtime => "runtime",
            Self::Etcd => "etcd",
            Self::Apiserver => "apiserver",
            Self::ControllerManager => "controller-manager",
            Self::Scheduler => "scheduler",
            Self::KubeProxy => "kube-proxy",
            Self::Kindnet => "kindnet",
            Self::Coredns => "coredns",
            Self::Storage => "storage",
            Self::LoadBalancer => "load-balancer",
            Self::Other => "other",
            Self::Output => "output",
            Self::Config => "config",
            Self::Script => "script",
            Self::Workload => "workload",
        }
    }

    /// The component as a sentence names it.
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Kubelet => "the kubelet",
            Self::Kernel => "the kernel",
            Self::Serial => "the console",
            Self::Runtime => "the container runtime",
            Self::Apiserver => "the API server",
            Self::ControllerManager => "the controller manager",
            Self::Scheduler => "the scheduler",
            Self::Coredns => "CoreDNS",
            Self::Storage => "the storage provisioner",
            Self::LoadBalancer => "the load balancer",
            Self::Other | Self::Output => "the program",
            other => other.name(),
        }
    }

    /// The component that a journal unit or a system pod's container is.
    #[inline]
    pub(crate) fn of_program(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"kubelet" => Self::Kubelet,
            b"containerd" | b"dockerd" => Self::Containerd,
            b"systemd" => Self::Systemd,
            b"kernel" => Self::Kernel,
            b"etcd" => Self::Etcd,
            b"kube-apiserver" | b"apiserver" => Self::Apiserver,
            b"kube-controller-manager" | b"controller-manager" => Self::ControllerManager,
            b"kube-scheduler" | b"scheduler" => Self::Scheduler,
            b"kube-proxy" => Self::KubeProxy,
            b"kindnet-cni" | b"kindnet" => Self::Kindnet,
            b"coredns" => Self::Coredns,
            b"local-path-provisioner" => Self::Storage,
            _ => return None,
        })
    }

    /// The system component that a pod runs. kind's pods are named after their program:
    /// `etcd-kind-control-plane`, `kube-proxy-x7k2p`. None is of a StatefulSet, as a user's `etcd-0` is,
    /// and none of the control plane's is of a Deployment, as `etcd-5d9f7c-x7k2p` is.
    pub(crate) fn of_pod(namespace: Option<&str>, name: &str) -> Option<Self> {
        if namespace.is_some_and(|namespace| !matches!(namespace, "kube-system" | "local-path-storage")) {
            return None;
        }
        let (program, rest) = name.match_indices('-').find_map(|(at, _)| {
            let is_short_name = matches!(&name[..at], "apiserver" | "controller-manager" | "scheduler");
            let program = Self::of_program(&name.as_bytes()[..at]);
            Some((program.filter(|one| one.is_system_pod() && !is_short_name)?, &name[at + 1..]))
        })?;
        let is_generated = |part: &str| part.len() >= 5 && !part.contains(['a', 'e', 'i', 'o', 'u']);
        let is_number = |part: &str| part.len() <= 3 && part.bytes().all(|byte| byte.is_ascii_digit());
        let (before, last) = rest.rsplit_once('-').unwrap_or(("", rest));
        let is_deployed = is_generated(last) && before.rsplit('-').next().is_some_and(is_generated);
        // A static pod ends with its node's name, which may be `master-0`. Outside kube-system that
        // cannot be told from a StatefulSet of etcd, which is the only one of these that users run.
        let is_stateful =
            is_number(last) && (before.is_empty() || (program == Self::Etcd && namespace.is_none()));
        (!(is_stateful || (is_deployed && program.is_control_plane()))).then_some(program)
    }

    /// Whose lines are those of a container: a system component's, or else a workload's.
    pub(crate) fn of_container(namespace: Option<&str>, pod: &str, container: Option<&str>) -> Self {
        let is_its_program =
            |program: &Self| container.is_none_or(|name| Self::of_program(name.as_bytes()) == Some(*program));
        Self::of_pod(namespace, pod).filter(is_its_program).unwrap_or(Self::Workload)
    }

    /// Whether systemd runs it on every node, and logs its starts and exits.
    pub(crate) fn is_unit(self) -> bool {
        matches!(self, Self::Kubelet | Self::Containerd)
    }

    /// Whether its log shows its starts and exits.
    pub(crate) fn has_runs(self) -> bool {
        self.is_unit() || self.is_system_pod() || self == Self::LoadBalancer
    }

    /// Whether it runs as one of the pods that kind installs.
    pub(crate) fn is_system_pod(self) -> bool {
        self.is_control_plane()
            || matches!(self, Self::KubeProxy | Self::Kindnet | Self::Coredns | Self::Storage)
    }

    /// Whether its failure reaches every node.
    pub(crate) fn is_control_plane(self) -> bool {
        matches!(self, Self::Etcd | Self::Apiserver | Self::ControllerManager | Self::Scheduler)
    }

    /// Whether its lines can show that the cluster failed.
    pub(crate) fn is_evidence(self) -> bool {
        !matches!(self, Self::Config | Self::Script | Self::Workload)
    }

    /// Its place in a set of components.
    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }
}
