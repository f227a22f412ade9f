#include "pqEddylineReportWidget.h"

#include <pqCoreUtilities.h>
#include <vtkCommand.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QVBoxLayout>

namespace {

/// A share as a percentage. It is never rounded up to 100%, which would hide a few invalid samples.
QString Percent(double share) {
  return share < 1 && share > 0.999 ? "over 99.9%"
                                    : QString("%1%").arg(100 * std::min(share, 1.0), 0, 'g', 3);
}

/// The lines of text that a report gives each of the widget's labels, by the label's name.
QMap<QString, QStringList> Describe(const QJsonObject& report) {
  if (report.isEmpty())
    return {{"Device", {"No run has finished."}}};
  QMap<QString, QStringList> lines;
  const QJsonArray devices = report["devices"].toArray();
  const QString backend = report["backend"].toString();
  lines["Device"] << "Ran on: " + (devices.size() == 1
                                       ? devices[0].toString()
                                       : QString("%1 (%2)").arg(backend).arg(devices.size()));
  if (report.contains("why_no_gpu"))
    lines["Device"] << report["why_no_gpu"].toString();

  lines["Valid"] << "Valid samples: " + Percent(report["valid_share"].toDouble());

  const auto bytes = [&](const char* key) {
    return QLocale::c().formattedDataSize(static_cast<qint64>(report[key].toDouble()), 1);
  };
  const double denseBlocks = std::max(report["dense_blocks"].toDouble(), 1.0);
  QStringList& cost = lines["Cost"];
  cost << "Blocks in use: " + Percent(report["blocks"].toDouble() / denseBlocks);
  if (backend != "CPU")
    cost
        << QString("Moved: %1 up, %2 down").arg(bytes("uploaded_bytes"), bytes("downloaded_bytes"));
  cost << QString("Time: %1 ms").arg(report["milliseconds"].toDouble(), 0, 'f', 1);

  for (const auto& warning : report["warnings"].toArray())
    lines["Warnings"] << "Warning: " + warning.toString();
  return lines;
}

} // namespace

pqEddylineReportWidget::pqEddylineReportWidget(vtkSMProxy* proxy, vtkSMPropertyGroup*,
                                               QWidget* parent)
    : pqPropertyWidget(proxy, parent) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  for (const char* name : {"Device", "Valid", "Cost", "Warnings"}) {
    auto* label = new QLabel(this);
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    column->addWidget(label);
  }
  pqCoreUtilities::connect(proxy, vtkCommand::UpdateDataEvent, this, SLOT(refresh()),
                           Qt::QueuedConnection);
  this->refresh();
}

void pqEddylineReportWidget::refresh() {
  this->proxy()->UpdatePropertyInformation();
  const QMap<QString, QStringList> lines = Describe(
      QJsonDocument::fromJson(vtkSMPropertyHelper(this->proxy(), "Report").GetAsString()).object());
  for (QLabel* label : this->findChildren<QLabel*>()) {
    label->setText(lines.value(label->objectName()).join('\n'));
    label->setHidden(label->text().isEmpty());
  }
}
