<?xml version="1.0" encoding="UTF-8"?>
<!-- Only formats with a sure suffix or signature: .json, .trace and .ppk are other things too. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-wideshot">
    <comment>Wideshot run</comment>
    <icon name="wideshot"/>
    <glob pattern="*.wshot"/>
    <magic priority="60"><match type="string" offset="0" value="\x89WSHOT\r\n"/></magic>
  </mime-type>
  <mime-type type="application/x-wideshot-view">
    <comment>Wideshot saved view</comment>
    <sub-class-of type="text/plain"/>
    <icon name="wideshot"/>
    <glob pattern="*.wsview"/>
  </mime-type>
  <mime-type type="application/x-otf2">
    <comment>OTF2 trace</comment>
    <icon name="wideshot"/>
    <glob pattern="*.otf2"/>
    <magic priority="60"><match type="string" offset="2" value="OTF2\x00"/></magic>
  </mime-type>
  <mime-type type="application/x-pytorch-trace">
    <comment>PyTorch trace</comment>
    <sub-class-of type="application/json"/>
    <icon name="wideshot"/>
    <glob pattern="*.pt.trace.json"/>
  </mime-type>
  <mime-type type="application/x-pytorch-trace+gzip">
    <comment>PyTorch trace (gzip-compressed)</comment>
    <sub-class-of type="application/gzip"/>
    <icon name="wideshot"/>
    <glob pattern="*.pt.trace.json.gz"/>
  </mime-type>
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <icon name="wideshot"/>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
  </mime-type>
  <mime-type type="application/x-paje-trace">
    <comment>Pajé trace</comment>
    <sub-class-of type="text/plain"/>
    <icon name="wideshot"/>
    <glob pattern="*.paje"/>
    <magic priority="60"><match type="string" offset="0" value="%EventDef"/></magic>
  </mime-type>
  <mime-type type="application/x-alog">
    <comment>ALOG trace</comment>
    <sub-class-of type="text/plain"/>
    <icon name="wideshot"/>
    <glob pattern="*.alog"/>
  </mime-type>
  <mime-type type="application/x-clog">
    <comment>CLOG trace</comment>
    <icon name="wideshot"/>
    <glob pattern="*.clog"/>
    <glob pattern="*.clog2"/>
    <magic priority="60"><match type="string" offset="0" value="CLOG-02."/></magic>
  </mime-type>
  <mime-type type="application/x-slog2">
    <comment>SLOG2 trace</comment>
    <icon name="wideshot"/>
    <glob pattern="*.slog2"/>
    <magic priority="60"><match type="string" offset="2" value="SLOG 2."/></magic>
  </mime-type>
  <mime-type type="application/x-cube4">
    <comment>CUBE4 profile</comment>
    <sub-class-of type="application/x-tar"/>
    <icon name="wideshot"/>
    <glob pattern="*.cubex"/>
  </mime-type>
  <mime-type type="application/x-tau-profile+xml">
    <comment>TAU profile</comment>
    <sub-class-of type="application/xml"/>
    <icon name="wideshot"/>
    <glob pattern="tauprofile.xml"/>
  </mime-type>
  <mime-type type="application/x-dvm-statistics">
    <comment>DVM statistics</comment>
    <icon name="wideshot"/>
    <glob pattern="sts.gz+"/>
    <glob pattern="*.sts.gz+"/>
  </mime-type>
  <mime-type type="application/x-folded-stacks">
    <comment>Folded call stacks</comment>
    <sub-class-of type="text/plain"/>
    <icon name="wideshot"/>
    <glob pattern="*.folded"/>
  </mime-type>
</mime-info>
