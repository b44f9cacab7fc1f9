//! What the operator refuses in a ContainerRuntimeConfig.

use rstest::rstest;
use statusguard_testkit::sources::runtime_config;
use statusguard_testkit::{Write, parse_yaml};

use crate::assert_finds;

#[rstest]
#[case("pidsLimit: 0", "pidsLimit: '2048'")]
#[case("logSizeMax: 8193", "logSizeMax: 8Ki")]
#[case("logSizeMax: 0", "logSizeMax: 50m")]
#[case("overlaySize: '0'", "overlaySize: -1G")]
#[case("overlaySize: 10Gi", "overlaySize: 10GB")]
#[case("logLevel: ''", "logLevel: Debug")]
#[case("defaultRuntime: crun", "defaultRuntime: kata")]
fn the_operator_takes_one_runtime_config_and_not_its_neighbour(
    #[case] taken: &str,
    #[case] refused: &str,
) {
    let create =
        |setting| Write::create(runtime_config("test", "worker", parse_yaml(setting).remove(0)));
    assert_finds(create(taken), "");
    assert_finds(create(refused), "runtime-config-invalid");
}
