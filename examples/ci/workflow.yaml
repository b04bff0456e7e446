# For .github/workflows of a repository whose manifests are under cluster/, as in examples/flux.
name: kubeadmend
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Nothing is published, so the variable names your own copy of kubeadmend's repository.
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.KUBEADMEND_REPOSITORY }}
          path: .kubeadmend
      - uses: actions/setup-go@v5
        with:
          go-version-file: .kubeadmend/go.mod
      - name: Install
        run: go install -C .kubeadmend .

      # Where you repair the files themselves, with "kubeadmend fix":
      - name: Annotate
        run: kubeadmend check --format github cluster
      - name: Write SARIF
        if: ${{ !cancelled() }}
        run: kubeadmend check --format sarif cluster > kubeadmend.sarif || test $? = 1
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: kubeadmend.sarif

      # Or, where you commit patches instead:
      - name: Check patches
        if: ${{ !cancelled() }}
        run: kubeadmend patches --format github --check cluster/mend/kustomization.yaml cluster/upstream
