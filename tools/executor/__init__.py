"""The one way that a tool is called.

admission    registered? permitted? valid? interceptors, repeats, the approval card
decisions    approve, reject, settle, cancel
runner       claim, run under a deadline, retry, store
batches      one tool over a result's rows, in slices
recovery     what the sweeper does about crashes and lost messages
transitions  the conditional updates that all of them use
"""
