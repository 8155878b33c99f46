"""What becomes of winners after their verdict: held, landed, rebased, found on the user's branch, or taken back."""
