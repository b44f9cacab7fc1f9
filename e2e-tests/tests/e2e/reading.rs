//! Holds the command's YAML reader to the real kubectl's: the same object, or both refuse it.

use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use statusguard_e2e::required_program;
use statusguard_offline::{Dump, Source};

const HEAD: &str = "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPool\nmetadata: {name: a}\nspec:\n";

const SPECS: &[&str] = &[
    "a: [yes, No, on, OFF, y, n, true, tRue, ~, null, Null, nULL, '']",
    "a: [0644, 0o644, 0x1F, 0b11, 1_000, +3, -0, 08, 1e3, 1.5, .5, 1., 1:30, 4.20, 4.20.1, 10%, 0x, _1]",
    "a: [2026-03-02, 2026-03-02T09:00:00Z, =, -a, a:b, a#b]",
    "a: [!!str 3, !!int '3', !!float 1.5, !!bool 'yes', !other 3]",
    "on: 1\n  3: 2\n  1.5: 3\n  0x10: 4\n  'no': 5",
    "a: 1\n  <<: {a: 2}",
    "<<: {a: 2}\n  a: 1",
    "a: 1\n  <<: [{a: 2, b: 2}, {a: 3, b: 3, c: 3}]\n  b: 1",
    "<<: {a: 1, b: 1}\n  <<: {a: 2}",
    "a: &x {b: 1, <<: {b: 2}}\n  c: {<<: *x, d: *x}",
    "'<<': {a: 1}",
    "<<: 1",
    "<<: [a]",
    "a: *missing",
    "a: &x [*x]",
    "a: \"10%\"# note\n  b: 'c'# note\n  d: [e]# note\n  f: {g: h}# note",
    "a: |# note\n    b\n  c: >-# note\n    d\n    e",
    "a: \"b'# no note\"\n  c: |\n    d\"# nor this",
    "# note\u{2028}  a: 1",
    "a: 1 # note\u{85}  b: 2 # note\u{2029}  c: 3",
    "a: 1\r\n  b: |\r\n    c\r\n    d\r\n",
    "a:\t1\n  b: [c,\td]",
    "a: 1\n\tb: 2",
    "a: \"\\x41\\u00e9\\n\\ \\e\"\n  b: 'it''s'",
    "a: b\n    c\n\n    d",
    "a: \"b\n    c\"",
    "a: [b,\n  c]",
    "a: {b: 1, c}",
    "a: [b, c,]",
    "? a\n  : 1",
    "a: |+\n    b\n\n  c: |2\n      d\n  e: >\n    f\n     g\n",
    "a: b: c",
    "a: [b",
    "a: @b",
    "a: %b",
    "[a]: 1",
    "a: {{ b }}",
    "a: ${{B}}",
    "a: 1\n...\n",
];

/// The manifest as kubectl would send it.
fn by_kubectl(manifest: &str) -> Option<Vec<u8>> {
    // `--local` asks no server. Should it ever try, this is the one that it finds.
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut kubectl = Command::new(required_program("kubectl"))
        .args(["patch", "--local", "--filename=-", "--type=merge", "--patch={}", "--output=json"])
        .arg(format!("--server=http://{}", server.local_addr().unwrap()))
        .arg("--request-timeout=1s")
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    kubectl.stdin.take().unwrap().write_all(manifest.as_bytes()).unwrap();
    let output = kubectl.wait_with_output().unwrap();
    output.status.success().then_some(output.stdout)
}

#[test]
fn yaml_is_read_as_kubectl_reads_it() {
    let (mut differing, mut accepted) = (Vec::new(), 0);
    for spec in SPECS {
        let (manifest, mut dump) = (format!("{HEAD}  {spec}\n"), Dump::default());
        let errors = dump.read(&Source::decode("ours", &*manifest).unwrap());
        let theirs = by_kubectl(&manifest);
        accepted += usize::from(theirs.is_some());
        // A dump refuses a second copy of an object unless it is equal.
        let agree = match &theirs {
            Some(json) => {
                errors.is_empty()
                    && dump.read(&Source::decode("kubectl", &**json).unwrap()).is_empty()
            }
            None => !errors.is_empty(),
        };
        if !agree {
            let theirs =
                theirs.map(|json| String::from_utf8(json).unwrap().replace([' ', '\n'], ""));
            differing.push(format!("{spec:?}\n  ours: {errors:?}\n  kubectl: {theirs:?}"));
        }
    }
    assert!(differing.is_empty(), "{}", differing.join("\n"));
    assert!(accepted > SPECS.len() / 2);
}
