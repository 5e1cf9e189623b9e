from claimgraph._cli import main

main()
