# For .github/workflows. It puts the plan of each pull request in the job summary, and fails the job if Cluster API
# would refuse the change or if allowRollout in .kubeadmend.yaml forbids it.
name: kubeadmend plan
on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      # For a pull request this checks out a merge commit. Its first parent, HEAD^, is the target branch.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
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

      - name: Plan
        env:
          # A label on the pull request lets a reviewer approve a rollout that the config forbids.
          APPROVED: ${{ contains(github.event.pull_request.labels.*.name, 'allow-rollout') && '--allow-rollout=all' || '' }}
        run: kubeadmend plan --base HEAD^ --format markdown $APPROVED >> "$GITHUB_STEP_SUMMARY"
