from usps_srm.cli import main

main()
