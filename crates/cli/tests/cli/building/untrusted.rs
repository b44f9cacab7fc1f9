//! A pull request makes no build run, read or contact anything of its choice.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use rstest::rstest;
use statusguard_testkit::needs;

use super::{CHART, Checkout, GATE, application, config, script};
use crate::run;

#[needs("kustomize", "helm")]
#[rstest]
#[case("resources: [mc.yaml, URL/a.yaml]")]
#[case("Resources: [mc.yaml, URL/a/b.git//c]")]
#[case("{resources: [mc.yaml], components: [URL/a/b/c]}")]
#[case("{resources: [mc.yaml], patches: [{Path: URL/a.yaml, target: {kind: MachineConfig}}]}")]
#[case("{resources: [mc.yaml], patchesStrategicMerge: [URL/a.yaml]}")]
#[case("{resources: [mc.yaml], replacements: [{path: URL/a.yaml}]}")]
#[case(
    "{resources: [mc.yaml], crds: [URL/a.json], configurations: [URL/a], openapi: {path: URL/a.json}}"
)]
#[case(
    "{resources: [mc.yaml], vars: [], configMapGenerator: [{name: a, fileſ: [a=URL/a], envs: [URL/a]}]}"
)]
#[case(
    "{resources: [mc.yaml], transformers: [\"apiVersion: builtin\\nkind: PatchTransformer\\nmetadata: {name: a}\\npath: URL/a.yaml\"]}"
)]
#[case(
    "{resources: [mc.yaml], helmCharts: [{name: a, repo: URL}, {name: chart, valuesFile: URL/a.yaml}]}"
)]
#[case("{resources: [mc.yaml], helmCharts: [{name: chart}]}")]
fn no_address_is_contacted(#[case] kustomization: &str) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let at = |text: &str| text.replace("URL", &format!("http://{}", server.local_addr().unwrap()));
    let checkout = Checkout::changing(
        &[("README", "text")],
        &[
            ("kustomization.yaml", &at(kustomization)),
            ("mc.yaml", &config("a")),
            (
                "charts/chart/Chart.yaml",
                &at(
                    "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: b, repository: 'URL'}]}",
                ),
            ),
            ("charts/chart/values.schema.json", &at(r#"{"$ref": "URL/schema.json"}"#)),
            (
                "charts/chart/templates/mc.yaml",
                &config("{{ lookup `v1` `Node` `` `` }}").replace("50-", "51-"),
            ),
        ],
    );
    let (code, said) = checkout.with_renderers().answer(GATE);
    assert_ne!(code, 0, "{said}");
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock, "{said}");
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::a_path("kustomization.yaml", "resources: [../outside/mc.yaml]")]
#[case::a_link("kustomization.yaml", "resources: [link.yaml]")]
#[case::a_linked_folder("kustomization.yaml", "resources: [linked]")]
#[case::an_application("app.yaml", &application("path: linked"))]
#[case::values("app.yaml", &application("path: chart, helm: {valueFiles: [../../outside/mc.yaml]}"))]
#[case::a_dependency(
    "chart/Chart.yaml",
    "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: b, repository: 'file://../linked'}]}"
)]
fn nothing_outside_the_repository_is_read(#[case] name: &str, #[case] text: &str) {
    let checkout = Checkout::with(&[("chart/Chart.yaml", CHART)]).with_renderers();
    let private = config("a").replace("50-demo", "private");
    checkout.write(&[
        ("../outside/mc.yaml", &private),
        ("../outside/kustomization.yaml", "resources: [mc.yaml]"),
    ]);
    symlink(checkout.beside("outside/mc.yaml"), checkout.top().join("link.yaml")).unwrap();
    symlink("../outside", checkout.top().join("linked")).unwrap();
    checkout.commit(&[]);
    checkout.expect(GATE, 2, "a link that leads out of the repository");
    checkout.commit(&[(name, text)]);
    let (code, said) = checkout.answer(GATE);
    assert!(
        code == 2 && said.contains("outside the repository") && !said.contains("private"),
        "{said}"
    );
}

#[needs("kustomize", "helm")]
#[test]
fn no_plugin_filter_or_hook_is_run() {
    let checkout = Checkout::with(&[
        ("mc.yaml", &config("a")),
        ("kustomization.yaml", "resources: [mc.yaml]"),
    ]);
    let (program, mark) = (checkout.top().join("run.sh"), checkout.beside("ran"));
    script(&program, &format!(": >{}", mark.display()));
    let function = "{config.kubernetes.io/function: 'exec: {path: ./run.sh}'}";
    checkout.commit(&[
        (".gitattributes", "* filter=own"),
        ("kustomization.yaml", "{resources: [mc.yaml], transformers: [own.yaml]}"),
        ("own.yaml", &format!("{{apiVersion: example.com/v1, kind: Own, metadata: {{name: a, annotations: {function}}}}}")),
    ]);
    for key in ["filter.own.clean", "filter.own.smudge", "core.fsmonitor"] {
        checkout.git(&format!("config {key} {}", program.display()));
    }
    // Git compares the contents of a file that is as new as the index.
    let index = std::fs::File::options().write(true).open(checkout.top().join(".git/index"));
    index.unwrap().set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();
    checkout.with_renderers().expect(GATE, 2, "the plugin Own, which is never run");
    assert!(!mark.exists());
}

#[test]
fn a_renderer_gets_none_of_the_environment_and_its_error_has_no_temporary_path() {
    let files = [("o/kustomization.yaml", "resources: [mc.yaml]"), ("o/mc.yaml", &*config("a"))];
    let checkout = Checkout::changing(&files, &[("o/mc.yaml", &config("b"))]);
    script(
        &checkout.beside("bin/kustomize"),
        "echo \"token=$TOKEN in '$PWD/_/o/mc.yaml'\" >&2; exit 1",
    );
    let ran = run(checkout.command(GATE).env("TOKEN", "private"));
    assert!(ran.code == 2 && ran.stdout.contains("token= in 'o/mc.yaml'"), "{}", ran.stdout);
}

#[test]
fn a_password_in_an_address_is_not_shown() {
    let edit = (
        "kustomization.yaml",
        "resources: ['https://user:private@git.example.invalid/a/b?token=private']",
    );
    let (code, said) = Checkout::changing(&[], &[edit]).answer(GATE);
    assert!(code == 2 && !said.contains("private"), "{said}");
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::a_base("kustomization.yaml", "resources: ['ORIGIN//nodes?ref=TAG']")]
#[case::an_application("app.yaml", &application("path: nodes, targetRevision: TAG").replace("https://git.example.invalid/this.git", "ORIGIN"))]
fn fetch_settles_a_remote_repository(#[case] name: &str, #[case] text: &str) {
    let remote = Checkout::with(&[("nodes/kustomization.yaml", "resources: [mc.yaml]")]);
    for (tag, edit) in [("v1", "nodes/mc.yaml"), ("v2", "README"), ("v3", "nodes/mc.yaml")] {
        remote.commit(&[(edit, &config(tag))]);
        remote.git(&format!("tag {tag}"));
    }
    let origin = "https://git.example.invalid/remote.git";
    let at = |tag| text.replace("ORIGIN", origin).replace("TAG", tag);
    let checkout = Checkout::with(&[(name, &at("v1"))]).with_renderers();
    let mirror = format!("[url \"{}\"]\ninsteadOf = {origin}", remote.top().display());
    checkout.write(&[("../gitconfig", &mirror)]);
    for (tag, code, said) in
        [("v2", 0, "reboots no node"), ("v3", 1, "reboots"), ("v4", 2, "could not be fetched")]
    {
        checkout.commit(&[(name, &at(tag))]);
        checkout.expect(GATE, 2, "Add --fetch");
        checkout.expect(&format!("{GATE} --fetch"), code, said);
        checkout.commit(&[(name, &at("v1"))]);
    }
}

#[needs("kustomize")]
#[rstest]
#[case::a_base("kustomization.yaml", "resources: ['file://FOLDER//nodes']")]
#[case::an_application("app.yaml", &application("path: nodes").replace("https://git.example.invalid/this.git", "FOLDER"))]
fn a_repository_on_this_machine_is_fetched_unless_git_is_told_not_to(
    #[case] name: &str,
    #[case] text: &str,
) {
    let other = Checkout::with(&[
        ("nodes/mc.yaml", &config("a")),
        ("nodes/kustomization.yaml", "resources: [mc.yaml]"),
    ]);
    let text = text.replace("FOLDER", &other.top().display().to_string());
    let checkout = Checkout::changing(&[], &[(name, &text)]).with_renderers();
    let fetching = format!("{GATE} --fetch");
    checkout.expect(&fetching, 1, "reboots");
    checkout.command(&fetching).env("GIT_ALLOW_PROTOCOL", "https").assert().code(2);
}

#[needs("kustomize", "helm", "curl")]
#[rstest]
#[case::a_file("kustomization.yaml", "resources: [URL/mc.yaml]")]
#[case::a_chart("kustomization.yaml", "helmCharts: [{name: demo, version: 1.0.0, repo: 'URL'}]")]
#[case::a_dependency(
    "Chart.yaml",
    "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: demo, version: 1.0.0, repository: 'URL'}]}"
)]
fn fetch_settles_what_a_server_has(#[case] name: &str, #[case] text: &str) {
    let served = Checkout::with(&[
        ("demo/Chart.yaml", CHART),
        ("demo/templates/mc.yaml", &config("a")),
        ("mc.yaml", &config("a")),
    ]);
    for args in [&["package", "demo"][..], &["repo", "index", "."]] {
        assert!(
            std::process::Command::new("helm")
                .args(args)
                .current_dir(served.top())
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    let (server, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), served.top());
    let text = text.replace("URL", &format!("http://{}", server.local_addr().unwrap()));
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let mut request = [0; 4096];
            let length = stream.read(&mut request).unwrap();
            let request = String::from_utf8_lossy(&request[..length]);
            let body =
                std::fs::read(folder.join(&request.split(' ').nth(1).unwrap()[1..])).unwrap();
            let head = format!(
                "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            stream.write_all(&[head.into_bytes(), body].concat()).unwrap();
        }
    });
    let checkout = Checkout::changing(&[], &[(name, &text)]).with_renderers().having(&["curl"]);
    let ran =
        run(checkout.command(&format!("{GATE} --fetch")).env("HOME", checkout.beside("home")));
    assert_eq!(ran.code, 1, "{}", ran.stdout);
}
