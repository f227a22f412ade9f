"""The filters for a VTK or ParaView that Eddyline was not built against."""
